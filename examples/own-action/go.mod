module example.com/own-action

go 1.27.0

require github.com/chaintool-go/chaintool v0.0.0

replace github.com/chaintool-go/chaintool => ../..
