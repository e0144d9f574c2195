name: napari-swarmseg
display_name: SwarmSeg
categories: [Segmentation, Image Processing]
contributions:
  commands:
    - id: napari-swarmseg.reference_slice
      title: Rank the atlas plates for a section
      python_name: napari_swarmseg.reference_slice:ReferenceSliceDock
    - id: napari-swarmseg.localize
      title: Locate the hippocampus in a section
      python_name: napari_swarmseg.localize:LocalizeDock
    - id: napari-swarmseg.read_section
      title: Open a section
      python_name: napari_swarmseg.reader:section_reader
    - id: napari-swarmseg.simulated_section
      title: Open a simulated section
      python_name: napari_swarmseg.samples:simulated_section
    - id: napari-swarmseg.prox1_section
      title: Download and open the Prox1 section
      python_name: napari_swarmseg.samples:prox1_section
  widgets:
    - command: napari-swarmseg.localize
      display_name: Localize
      tabify: true
    - command: napari-swarmseg.reference_slice
      display_name: Reference slice
      tabify: true
  readers:
    - command: napari-swarmseg.read_section
      filename_patterns:
        ["*.jpg", "*.jpeg", "*.png", "*.tif", "*.tiff", "*.btf", "*.svs", "*.ndpi", "*.qptiff"]
      accepts_directories: false
  sample_data:
    - command: napari-swarmseg.simulated_section
      key: simulated_section
      display_name: Sagittal section (simulated)
    - command: napari-swarmseg.prox1_section
      key: prox1_section
      display_name: Prox1 ISH section (download from the Allen Institute)
