# A tag such as v0.2.0 makes a draft release. Run by hand, this only builds.
name: Release
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        arch: [arm64, armhf, amd64]
        release: [bookworm, trixie]
    env:
      ARCH: ${{ matrix.arch }}
      RELEASE: ${{ matrix.release }}
    steps:
      - uses: actions/checkout@v4
      - run: ./dev package "$ARCH" "$RELEASE"
      # The packages of two releases have the same names, so each set goes in a zip.
      - run: zip --junk-paths "diorama-$RELEASE-$ARCH.zip" "build/packages/$RELEASE-$ARCH"/*.deb
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.release }}-${{ matrix.arch }}
          path: '*.zip'
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Download Raspberry Pi OS Lite
        working-directory: ${{ runner.temp }}
        run: |
          url=$(curl --fail --silent --show-error --location --retry 3 --output base.img.xz \
            --write-out '%{url_effective}' https://downloads.raspberrypi.com/raspios_lite_arm64_latest)
          sum=$(curl --fail --silent --show-error --location "$url.sha256" | cut -d' ' -f1)
          sha256sum --check <<<"$sum  base.img.xz"
      - run: ./dev image "$RUNNER_TEMP/base.img.xz" --output build/release/diorama.img.xz
      - name: Have Imager fetch the image from the release
        working-directory: build/release
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME/diorama.img.xz
          jq --arg url "$url" '.os_list[0].url = $url' diorama.rpi-imager-manifest >manifest
          mv manifest diorama.rpi-imager-manifest
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: build/release/
          compression-level: 0
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [packages, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum diorama* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes diorama* SHA256SUMS
