from tests.stand_in_scans import in_a_folder_of_its_own  # noqa: F401
