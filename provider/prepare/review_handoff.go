package prepare

import (
	"context"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/evm/prepare"
)

// ReviewInput is the input of review_handoff.
type ReviewInput struct {
	Handoff string `json:"handoff" jsonschema:"a signing link, or the part after its #"`
}

// exampleLink asks to send one wei on Base, and has expired.
const exampleLink = "v1.eJwdzE0OgkAMhuG7dM2inR9nyg08g3HRaYdIgmIQDQnh7k7Yfe_i-XbQh4yvq0GfQ_QdDMv8hB5wS8icOKFGyuRMvSChJkMqESsaJdPEmqEDlWn6QH_bYZ1P6zUENbNyEUYcxJWYo5ljruiN3CDBsS_arMkqp2n7J9O3nkFw3Duo23tcanum4w99JC-4"

func reviewHandoff(p *prepare.Preparer) *action.Action {
	return action.New(action.Spec{
		Name:  "review_handoff",
		Title: "Simulate a signing link again",
		Description: `Use to learn what a signing link would do now, and whether it has expired or was used. ` +
			`Example: handoff URL. Ask the user before going on with a link that was used.`,
		Example: `{"handoff":"` + exampleLink + `"}`,
		Heavy:   true,
	}, func(ctx context.Context, in ReviewInput) (*prepare.Review, error) {
		return p.Review(ctx, in.Handoff)
	})
}
