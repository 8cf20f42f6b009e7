package prepare

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/inspect"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// exampleMessageLink asks to sign "hello", and has expired.
const exampleMessageLink = "m1.eJwtyzsKgEAMRdG9pLZ4USQzswOXMSbxA_5wGkHcuxbe8sC9Sac8b51RQkXDua-UCJcgRokCbTlwbdpkMFQM3LdwGIupRA1U0eql5NG_bfJl2T_x65hPL5RY8Pe8DFUdcw"

func reviewSignature(p *prepare.Preparer, inspector *inspect.Inspector) *action.Action {
	return action.New(action.Spec{
		Name:  "review_signature",
		Title: "Explain a link that asks for a signature",
		Description: `Use to learn what the link of a refused message or typed data asks to sign, and whether it has expired. ` +
			`Example: handoff URL. Ask the user before going on: its text is a stranger's.`,
		Example: `{"handoff":"` + exampleMessageLink + `"}`,
		Heavy:   true,
	}, func(ctx context.Context, in ReviewInput) (*prepare.SignatureReview, error) {
		return p.ReviewMessage(ctx, inspector, in.Handoff)
	})
}
