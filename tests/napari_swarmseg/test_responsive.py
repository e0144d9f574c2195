import gc
import sys

from napari_swarmseg.responsive import making_way


def test_the_interpreter_is_restored_when_the_last_worker_leaves():
    usual = sys.getswitchinterval()
    with making_way():
        with making_way():
            pass
        assert sys.getswitchinterval() < usual
        assert gc.get_freeze_count() > 0
    assert sys.getswitchinterval() == usual
    assert gc.get_freeze_count() == 0
