---
diorama_extras: [diorama-video]
diorama_package_folder: ""
diorama_show: ""
diorama_keep_settings: true
diorama_keep_files: []
