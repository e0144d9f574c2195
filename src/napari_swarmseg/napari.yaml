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
    - id: napari-swarmseg.batch
      title: Locate the hippocampus in folders of sections
      python_name: napari_swarmseg.batch:BatchDock
    - id: napari-swarmseg.grade
      title: Grade and correct the fits of a study
      python_name: napari_swarmseg.grade.dock:GradeDock
    - id: napari-swarmseg.measure
      title: Measure the subfields of a study
      python_name: napari_swarmseg.measure.dock:MeasureDock
    - id: napari-swarmseg.template
      title: Train your own templates
      python_name: napari_swarmseg.template.dock:TemplateDock
    - id: napari-swarmseg.colony
      title: Grow a mask from a click
      python_name: napari_swarmseg.colony.dock:ColonyDock
    - id: napari-swarmseg.nodules
      title: Find and review lung nodules
      python_name: napari_swarmseg.nodules.dock:NodulesDock
    - id: napari-swarmseg.tissues
      title: Estimate brain tissue fractions
      python_name: napari_swarmseg.tissues.dock:TissuesDock
    - id: napari-swarmseg.simulated_chest
      title: Open a simulated chest CT
      python_name: napari_swarmseg.samples:simulated_chest
    - id: napari-swarmseg.simulated_head
      title: Open a simulated T1 scan of a head
      python_name: napari_swarmseg.samples:simulated_head
    - id: napari-swarmseg.read
      title: Open a section or a volume
      python_name: napari_swarmseg.reader:reader
    - id: napari-swarmseg.simulated_section
      title: Open a simulated section
      python_name: napari_swarmseg.samples:simulated_section
    - id: napari-swarmseg.prox1_section
      title: Download and open the Prox1 section
      python_name: napari_swarmseg.samples:prox1_section
    - id: napari-swarmseg.toroid
      title: Open the toroid phantom
      python_name: napari_swarmseg.samples:toroid
    - id: napari-swarmseg.one_arm_bridge
      title: Open the one-arm bridge phantom
      python_name: napari_swarmseg.samples:one_arm_bridge
    - id: napari-swarmseg.two_arm_bridge
      title: Open the two-arm bridge phantom
      python_name: napari_swarmseg.samples:two_arm_bridge
    - id: napari-swarmseg.highway
      title: Open the highway phantom
      python_name: napari_swarmseg.samples:highway
    - id: napari-swarmseg.curved_tube
      title: Open the curved tube phantom
      python_name: napari_swarmseg.samples:curved_tube
  widgets:
    - command: napari-swarmseg.localize
      display_name: Localize
      tabify: true
    - command: napari-swarmseg.reference_slice
      display_name: Reference slice
      tabify: true
    - command: napari-swarmseg.batch
      display_name: Batch
      tabify: true
    - command: napari-swarmseg.grade
      display_name: Grade
      tabify: true
    - command: napari-swarmseg.measure
      display_name: Measure
      tabify: true
    - command: napari-swarmseg.template
      display_name: Template
      tabify: true
    - command: napari-swarmseg.colony
      display_name: Colony
      tabify: true
    - command: napari-swarmseg.nodules
      display_name: Nodules
      tabify: true
    - command: napari-swarmseg.tissues
      display_name: Tissues
      tabify: true
  readers:
    - command: napari-swarmseg.read
      filename_patterns:
        ["*.jpg", "*.jpeg", "*.png", "*.tif", "*.tiff", "*.btf", "*.svs", "*.ndpi", "*.qptiff",
         "*.zarr", "*.czi", "*.nd2", "*.lif",
         "*.nii", "*.nii.gz", "*.nrrd", "*.nhdr", "*.mha", "*.mhd", "*.mnc", "*.mnc.gz", "*.dcm",
         "*.ima"]
      accepts_directories: true
  sample_data:
    - command: napari-swarmseg.simulated_section
      key: simulated_section
      display_name: Sagittal section (simulated)
    - command: napari-swarmseg.prox1_section
      key: prox1_section
      display_name: Prox1 ISH section (download from the Allen Institute)
    - command: napari-swarmseg.simulated_chest
      key: simulated_chest
      display_name: Chest CT (simulated)
    - command: napari-swarmseg.simulated_head
      key: simulated_head
      display_name: Head T1 (simulated)
    - command: napari-swarmseg.toroid
      key: toroid
      display_name: Toroid (phantom)
    - command: napari-swarmseg.one_arm_bridge
      key: one_arm_bridge
      display_name: One-arm bridge (phantom)
    - command: napari-swarmseg.two_arm_bridge
      key: two_arm_bridge
      display_name: Two-arm bridge (phantom)
    - command: napari-swarmseg.highway
      key: highway
      display_name: Highway (phantom)
    - command: napari-swarmseg.curved_tube
      key: curved_tube
      display_name: Curved tube (phantom)
