import shutil

import imagecodecs
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from swarmseg import InputError, read_volume, write_volume

STORED = np.random.default_rng(0).integers(-100, 2000, (6, 48, 56)).astype(np.int16)
HU = STORED - 1024
ENCODERS = {
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg8_encode(
        pixels, lossless=True, bitspersample=16
    ),
    uid.JPEG2000Lossless: lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k"),
}


def dataset_of(**elements):
    dataset = Dataset()
    dataset.update(elements)
    return dataset


def write_slice(path, pixels, syntax=uid.ExplicitVRLittleEndian, **elements):
    dataset = dataset_of(SOPClassUID=uid.CTImageStorage, PatientName="Doe^Jane", Modality="CT")
    dataset.set_pixel_data(pixels, "MONOCHROME2", 16)
    dataset.update(elements)
    if syntax in ENCODERS:
        dataset.PixelData = encapsulate([bytes(ENCODERS[syntax](pixels.view(np.uint16)))])
    if syntax == uid.RLELossless:
        dataset.compress(syntax)
    dataset.file_meta.TransferSyntaxUID = syntax
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_series(folder, series=1, *, stored=STORED, heights=range(6), tilt=0, **elements):
    """Neither the names nor the numbers of the files are in the slices' order."""
    usual = {
        "SeriesInstanceUID": f"1.2.{series}",
        "SeriesNumber": series,
        "ImageOrientationPatient": [1, 0, 0, 0, round(np.cos(tilt), 8), round(np.sin(tilt), 8)],
        "PixelSpacing": [0.5, 0.75],
        "SliceThickness": 5,
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
    }
    return [
        write_slice(
            folder / f"s{series}_{name}",
            pixels,
            ImagePositionPatient=[-10, -20, 2 * height - 30],
            InstanceNumber=name,
            **usual | elements,
        )
        for name, pixels, height in zip([3, 0, 5, 1, 4, 2], stored, heights, strict=False)
    ]


def assert_is_the_scan(volume):
    np.testing.assert_array_equal(volume.array, HU)
    assert volume.spacing == (2, 0.5, 0.75)
    np.testing.assert_allclose(volume.to_patient((1, 2, 4)), (-7, -19, -28))


@pytest.mark.parametrize(
    "syntax",
    [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless, *ENCODERS],
)
def test_each_encoding_gives_the_same_volume(tmp_path, syntax):
    write_series(tmp_path, syntax=syntax)
    assert_is_the_scan(read_volume(tmp_path))


def test_strays_copies_scouts_and_reports_are_ignored(tmp_path):
    folder = tmp_path / "étude" / "1"
    paths = write_series(folder)
    shutil.copy(paths[0], folder / "copy.DCM")
    (folder / "069.xml").write_text("<xml/>")
    write_series(folder, 2, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    report = dataset_of(SOPClassUID=uid.BasicTextSRStorage, SOPInstanceUID="1.9")
    report.save_as(folder / "report", implicit_vr=True, enforce_file_format=True)
    assert_is_the_scan(read_volume(tmp_path))


def test_of_two_series_one_is_chosen_by_a_file(tmp_path):
    paths = write_series(tmp_path, 2)
    named = {"SeriesDescription": "Doe, bone", "ProtocolName": "Doe", "ConvolutionKernel": "B70f"}
    write_series(tmp_path, 1, stored=STORED[:4] + 1, **named)
    listed = r"s2_0 \(CT 2, axial, 6 slices of 5 mm\); s1_0 \(CT 1, axial, kernel B70f, 4 slices"
    with pytest.raises(InputError, match=f"2 series.*{listed}") as raised:
        read_volume(tmp_path)
    assert "Doe" not in str(raised.value)
    assert_is_the_scan(read_volume(paths[3]))


@pytest.mark.parametrize(
    ("heights", "message"),
    [
        ([0, 1, 2, 4, 5], "missing or unevenly spaced.* 2 to 4 mm.* after slice 3"),
        ([0, 1, 2, 2.5, 3, 3.5], "missing or unevenly spaced"),
        ([0, 0, 1, 1, 2, 2], "4D"),
    ],
)
def test_slices_off_an_even_grid_are_refused(tmp_path, heights, message):
    write_series(tmp_path, heights=heights)
    with pytest.raises(InputError, match=message):
        read_volume(tmp_path)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEGLosslessSV1])
@pytest.mark.parametrize("length", [140, 420, -200])
def test_a_cut_off_slice_is_named(tmp_path, syntax, length):
    last = write_series(tmp_path, syntax=syntax)[-1]
    last.write_bytes(last.read_bytes()[:length])
    with pytest.raises(InputError, match=f"{last.name}: .*cut off"):
        read_volume(tmp_path)


@pytest.mark.parametrize(("padding", "declared"), [(5000, True), (-2000, False)])
def test_padding_reads_as_air(tmp_path, padding, declared):
    stored = STORED.copy()
    stored[:, :3] = padding
    write_series(tmp_path, stored=stored, **({"PixelPaddingValue": padding} if declared else {}))
    np.testing.assert_array_equal(
        read_volume(tmp_path).array, np.where(stored == STORED, HU, -1024)
    )


def test_an_enhanced_file_is_a_series(tmp_path):
    shared = dataset_of(
        PixelMeasuresSequence=[dataset_of(PixelSpacing=[0.5, 0.75])],
        PlaneOrientationSequence=[dataset_of(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelValueTransformationSequence=[dataset_of(RescaleSlope=1, RescaleIntercept=-1024)],
    )
    frames = [
        dataset_of(PlanePositionSequence=[dataset_of(ImagePositionPatient=[-10, -20, z])])
        for z in range(-20, -32, -2)
    ]
    groups = {
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": frames,
    }
    assert_is_the_scan(read_volume(write_slice(tmp_path / "all", STORED[::-1], **groups)))


def test_a_tilted_gantry_keeps_places_and_volumes_true(tmp_path):
    paths = write_series(tmp_path / "ct", tilt=0.3)
    volume = read_volume(tmp_path / "ct")
    np.testing.assert_allclose(volume.to_patient((5, 0, 0)), (-10, -20, -20))
    assert volume.voxel_mm3 == pytest.approx(0.75 * np.cos(0.3))
    mask = write_volume(tmp_path / "mask.nii", HU > 0, volume)
    np.testing.assert_allclose(nibabel.load(mask).affine @ (0, 0, 5, 1), (10, 20, -20, 1))
    assert sitk.ReadImage(mask).IsSameImageGeometryAs(sitk.ReadImage(paths), 1e-4, 1e-4)
    assert b"Doe" not in mask.read_bytes()


def test_a_real_series_reads_as_in_itk(data_dir):
    folder = data_dir / "lung" / "dicom_12_slices"
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    volume = read_volume(folder)
    np.testing.assert_array_equal(volume.array, np.maximum(sitk.GetArrayFromImage(image), -1024))
    corner = image.TransformIndexToPhysicalPoint((511, 300, 11))
    np.testing.assert_allclose(volume.to_patient((11, 300, 511)), corner)
