import pytest

from napari_swarmseg.controls import Message


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        ("the anthill (1, 2) lies outside the habitat", "The anthill"),
        ("no brain was found: this is not a scan of a head", "No brain"),
        ("a brain scan must be 3D", "A brain"),
        ("ct.nii.gz: the file is empty", "ct.nii.gz"),
        ("the left lung.nii is not a chest CT", "the left lung.nii"),
        ("dicom is not a chest CT", "dicom"),
        ("a is not a chest CT", "a is"),
    ],
)
def test_a_complaint_begins_with_a_capital_but_a_name_keeps_its_case(qapp, error, shown):
    message = Message()
    message.complain(error)
    assert message.text().startswith(shown)
