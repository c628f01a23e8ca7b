---
argument_specs:
  main:
    short_description: Installs Diorama's packages and publishes a show
    options:
      diorama_package_folder:
        type: str
        description: Holds a folder of packages for each kind of kiosk, such as bookworm-arm64. If empty, none are installed.
      diorama_extras:
        type: list
        elements: str
        description: The packages to install beside diorama and diorama-console.
      diorama_show:
        type: str
        description: The folder that holds diorama.conf. If empty, the show is left alone.
      diorama_keep_settings:
        type: bool
        description: Whether the kiosk keeps its own screen, touch, sound and hours where the show gives none.
      diorama_keep_files:
        type: list
        elements: str
        description: Files or folders of the show that are written on the kiosk, and so are not replaced.
