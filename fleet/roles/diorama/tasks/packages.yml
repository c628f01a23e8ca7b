---
- name: Find the kiosk's release and architecture
  ansible.builtin.shell: . /etc/os-release && echo "$VERSION_CODENAME-$(dpkg --print-architecture)"
  register: diorama_kind
  check_mode: false
  changed_when: false

- name: Find the packages for it
  vars:
    found: "{{ query('fileglob', diorama_folder ~ '/' ~ item ~ '_*.deb') }}"
  ansible.builtin.assert:
    that: found | length == 1
    fail_msg: '{{ diorama_folder }} must hold one {{ item }}_*.deb, and has {{ found | length }}; "./dev package" builds it'
    success_msg: "{{ found | first | default('') | basename }}"
    quiet: true
  loop: "{{ diorama_packages }}"
  register: diorama_found

- name: Send them
  ansible.builtin.import_tasks: send.yml
  vars:
    diorama_files: "{{ diorama_found.results | map(attribute='msg') | list }}"

# The apt module cannot upgrade files that need each other's exact version.
- name: Install those that differ
  ansible.builtin.script:
    cmd: "install-packages {{ diorama_archive }} {{ '--dry-run' if ansible_check_mode else '' }}"
  register: diorama_installing
  check_mode: false
  changed_when: "'unchanged' not in diorama_installing.stdout_lines"
