---
- name: Send the show
  ansible.builtin.import_tasks: send.yml
  vars:
    diorama_files: [.]

# In check mode, a kiosk that has yet to get the packages has nothing to check a show with.
- name: Check it, and put it on the screen unless it has a mistake
  ansible.builtin.script:
    cmd: >-
      publish-show {{ diorama_archive }} {{ '--dry-run' if ansible_check_mode else '' }}
      {{ '--keep-settings' if diorama_keep_settings | bool else '' }}
      {{ diorama_keep_files | map('quote') | join(' ') }}
  when: not (ansible_check_mode and diorama_installing | default({}) is changed)
  register: diorama_publishing
  check_mode: false
  changed_when: diorama_publishing.stdout_lines | select('match', '(published|would publish)') | list | length > 0
