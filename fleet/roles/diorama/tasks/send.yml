---
# Sends `diorama_files`, of `diorama_folder`, as `diorama_archive`: `copy` would make several round
# trips for each file. It stays in the kiosk's cache, so that it is sent again only if it changes.
- name: Send an archive, in check mode too
  check_mode: false
  block:
    - name: Make a place for it
      ansible.builtin.tempfile:
      register: diorama_packed
      delegate_to: localhost
      become: false
      changed_when: false

    - name: Pack it
      ansible.builtin.command:
        argv: "{{ ['tar', '-chf', diorama_packed.path, '--exclude=.git'] + diorama_files }}"
        chdir: "{{ diorama_folder }}"
      delegate_to: localhost
      become: false
      changed_when: false

    - name: Copy it
      ansible.builtin.copy:
        src: "{{ diorama_packed.path }}"
        dest: "{{ diorama_archive }}"
        mode: "0600"
      changed_when: false
  always:
    - name: Remove our copy
      ansible.builtin.file:
        path: "{{ diorama_packed.path }}"
        state: absent
      delegate_to: localhost
      become: false
      changed_when: false
