---
- name: Keep the kiosks' packages and show up to date
  hosts: kiosks
  gather_facts: false
  become: true
  roles:
    - diorama
