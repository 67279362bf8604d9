package awsauth

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// Account is the one whose secrets plain names mean. Unless a role or a reply has shown it, it asks
// STS, which needs no permission.
func (s *Session) Account(ctx context.Context) (string, error) {
	// The source has an account's number only if it assumes a role. Access keys have a stand-in there.
	isNumber := s.source.account != "" && strings.Trim(s.source.account, "0123456789") == ""
	if isNumber {
		return s.source.account, nil
	}
	if learned := s.learnedAccount.Load(); learned != nil {
		return *learned, nil
	}
	caller, err := Call(ctx, s, ServiceSTS, s.STS().GetCallerIdentity, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	if aws.ToString(caller.Account) == "" {
		return "", ErrIncomplete
	}
	s.learnedAccount.Store(caller.Account)
	return *caller.Account, nil
}
