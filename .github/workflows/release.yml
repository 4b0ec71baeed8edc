# Publishes a tag that .ci/tag made. Every step can be run again.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
        with:
          token: ${{ secrets.RELEASE_TOKEN || github.token }} # for moving the major tag
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go test ./...
      - name: Read the image from action.yml
        run: |
          image=$(sed -n 's|^  image: docker://||p' action.yml)
          if [ "${image##*:}" != "$GITHUB_REF_NAME" ]; then
            echo "::error file=action.yml::this tag does not name its own image; make it with .ci/tag"
            exit 1
          fi
          echo "IMAGE=$image" >>"$GITHUB_ENV"
      - run: .ci/archives
      - name: Package the VS Code extension
        run: |
          .ci/vscode "${GITHUB_REF_NAME#v}" dist/graft.vsix
          cd dist && sha256sum graft.vsix >>checksums.txt
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Publish the image
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$IMAGE" --push .
      - name: Publish the archives
        run: |
          awk -v heading="## ${GITHUB_REF_NAME#v}" '/^## / { inside = $0 == heading; next } inside' CHANGELOG.md >"$RUNNER_TEMP/notes.md"
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/* --clobber
            gh release edit "$GITHUB_REF_NAME" --draft=false
          else
            gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file "$RUNNER_TEMP/notes.md"
          fi
      # Last, so that users of the major tag never meet an image that is not there yet.
      - name: Move the major tag
        run: .ci/major-tag "$GITHUB_REF_NAME"
