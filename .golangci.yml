version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
    depguard:
      # Imports point down: cmd, webui, index, tree, balance, features.
      rules:
        webui:
          files: ["**/webui/**"]
          deny:
            - pkg: github.com/espalier/espalier/cmd
        index:
          files: ["**/index/**"]
          deny:
            - pkg: github.com/espalier/espalier/webui
        numbers:
          files: ["**/espalier*/tree/**", "**/balance/**", "!$test"]
          deny:
            - pkg: github.com/espalier/espalier/index
            - pkg: github.com/espalier/espalier/features
              desc: tree and balance get matrices and weighted terms
        features:
          files: ["**/features/**"]
          deny:
            - pkg: github.com/espalier/espalier/index
            - pkg: github.com/espalier/espalier/tree
            - pkg: github.com/espalier/espalier/balance
        search:
          files: ["!**/index/internal/fulltext/**"]
          deny:
            - pkg: github.com/blevesearch/bleve/v2
              desc: Bleve stays behind index/internal/fulltext
        servers:
          files: ["!**/index/fleet/**", "!**/cmd/espalier-fleet/**"]
          deny:
            - pkg: go.temporal.io
              desc: linked into espalier-fleet only
            - pkg: github.com/minio/minio-go
              desc: linked into espalier-fleet only
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
