version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, unconvert]
  settings:
    # Imports point one way. Each rule names what its files may not import; tests are free.
    depguard:
      rules:
        fault:
          files: ["**/fault/*.go", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool
        foundations:
          files: ["**/internal/{footprint,pause,progress,store,text,tomlfile,webapi}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool$
            - pkg: github.com/chaintool-go/chaintool/action
            - pkg: github.com/chaintool-go/chaintool/evm
            - pkg: github.com/chaintool-go/chaintool/wallet
            - pkg: github.com/chaintool-go/chaintool/vault
            - pkg: github.com/chaintool-go/chaintool/provider
            - pkg: github.com/chaintool-go/chaintool/face
        action:
          files: ["**/action/*.go", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm
            - pkg: github.com/chaintool-go/chaintool/wallet
            - pkg: github.com/chaintool-go/chaintool/vault
        engine:
          files: ["**/evm/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/action
            - pkg: github.com/chaintool-go/chaintool/wallet
            - pkg: github.com/chaintool-go/chaintool/vault
        below-providers:
          files: ["**/action/*.go", "**/evm/**", "**/vault/**", "**/wallet/**", "!**/provider/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/provider
        below-faces:
          files: ["**/action/*.go", "**/evm/**", "**/vault/**", "**/wallet/**", "**/provider/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool$
            - pkg: github.com/chaintool-go/chaintool/face
        translating-faces:
          files: ["**/face/**", "!**/face/cli/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool$
            - pkg: github.com/chaintool-go/chaintool/evm
            - pkg: github.com/chaintool-go/chaintool/provider
            - pkg: github.com/chaintool-go/chaintool/wallet
            - pkg: github.com/chaintool-go/chaintool/vault
        below-bytecode:
          files: ["**/evm/abi/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/bytecode
        below-signatures:
          files: ["**/evm/{abi,bytecode}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/signatures
        below-chain:
          files: ["**/evm/{abi,bytecode,signatures}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/chain
        below-fork:
          files: ["**/evm/{abi,bytecode,signatures,chain}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/fork
        below-names:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/names
        below-resolve:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/resolve
        below-call:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/call
        below-explain:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve,call}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/explain
        below-simulate:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve,call,explain}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/simulate
        below-inspect:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve,call,explain,simulate}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/inspect
        below-prepare:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve,call,explain,simulate,inspect}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/prepare
        below-registry:
          files: ["**/evm/{abi,bytecode,signatures,chain,fork,names,resolve,call,explain,simulate,inspect,prepare}/**", "!$test"]
          deny:
            - pkg: github.com/chaintool-go/chaintool/evm/registry
    misspell:
      ignore-rules: [cancelled, cancelling]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: indent-error-flow
        - name: superfluous-else
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
