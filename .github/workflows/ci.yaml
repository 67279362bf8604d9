name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    # Named, because only then does a failure inside a pipe fail the step.
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          check-latest: true
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      - name: Remove the runner's own programs, so that the pinned versions are fetched
        run: |
          for program in helm kubectl kustomize; do
            type -aP "$program" | xargs -r sudo rm -f || true
          done
      - name: Let tests keep servers in a network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # the release and its files
      packages: write # the image and the chart
      id-token: write # signing without a key
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          check-latest: true
          # What is signed must not come from a cache that another run wrote.
          cache: false
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - name: Check that the tag is the chart's version
        run: |
          version=$(sed -n 's/^version: *//p' manifests/chart/Chart.yaml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but manifests/chart/Chart.yaml has the version $version."
            exit 1
          fi
      - name: Log in to this repository's registry
        env:
          TOKEN: ${{ github.token }}
        run: |
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
      - name: Build and publish
        run: |
          make dist
          make --silent publish | tee "$RUNNER_TEMP/published"
      - name: Sign
        run: |
          xargs -n 1 cosign sign --yes < "$RUNNER_TEMP/published"
          cosign sign-blob --yes --bundle dist/checksums.txt.sigstore.json dist/checksums.txt
      - name: Attach the files to a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # A release that is made on GitHub's site pushes the tag, so it is there before its files.
          if gh release view "$GITHUB_REF_NAME" > /dev/null; then
            gh release upload "$GITHUB_REF_NAME" --clobber dist/*
            exit
          fi
          options=(--verify-tag --notes-file "$RUNNER_TEMP/published")
          if [[ $GITHUB_REF_NAME == *-* ]]; then
            options+=(--prerelease)
          fi
          gh release create "$GITHUB_REF_NAME" "${options[@]}" dist/*
