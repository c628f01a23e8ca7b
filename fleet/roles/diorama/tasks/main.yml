---
- name: Install the packages
  ansible.builtin.import_tasks: packages.yml
  when: diorama_package_folder | length > 0
  vars:
    # `diorama publish` is the console's.
    diorama_packages: "{{ (['diorama', 'diorama-console'] + diorama_extras) | unique }}"
    diorama_folder: "{{ [playbook_dir, diorama_package_folder | expanduser, diorama_kind.stdout_lines | last] | path_join }}"
    diorama_archive: /var/cache/diorama-packages.tar

- name: Publish the show
  ansible.builtin.import_tasks: show.yml
  when: diorama_show | length > 0
  vars:
    diorama_folder: "{{ [playbook_dir, diorama_show | expanduser] | path_join }}"
    diorama_archive: /var/cache/diorama-show.tar
