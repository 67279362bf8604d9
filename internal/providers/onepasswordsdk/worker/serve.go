package worker

import (
	"context"
	"encoding/json"
	"io"
	"runtime/debug"

	op "github.com/1password/onepassword-sdk-go"
	"k8s.io/utils/lru"
)

// maxSessions bounds the SDK clients that are kept, since nothing tells the worker when a token has been replaced.
const maxSessions = 128

// SignIn gives a client of the SDK. All of a client's parts are interfaces, which tests can fake.
type SignIn func(context.Context, Credentials) (*op.Client, error)

// SignInWithSDK is the real SignIn. Its first call compiles the SDK's WebAssembly core.
func SignInWithSDK(ctx context.Context, credentials Credentials) (*op.Client, error) {
	// Compiling leaves much garbage, which an idle worker would keep for minutes.
	defer debug.FreeOSMemory()
	return op.NewClient(ctx, op.WithServiceAccountToken(credentials.Token), op.WithIntegrationInfo(credentials.IntegrationName, credentials.IntegrationVersion))
}

// Serve is the child's side. It returns as soon as its input ends, even while the SDK hangs,
// so that the worker never outlives the daemon.
func Serve(in io.Reader, out io.Writer, signIn SignIn) {
	s := &server{signIn: signIn, sessions: lru.New(maxSessions)}
	requests := make(chan Request, 1)
	defer close(requests)
	go func() {
		for request := range requests {
			// If the daemon has gone, the input ends too.
			_, _ = out.Write(encode(s.answer(context.Background(), request)))
		}
	}()
	decoder := json.NewDecoder(in)
	for {
		var request Request
		if decoder.Decode(&request) != nil {
			return
		}
		requests <- request
	}
}

func encode(reply Reply) []byte {
	line, err := json.Marshal(reply)
	switch {
	case err != nil:
		return encode(Reply{Failure: Unknown})
	case len(line) > MaxReply:
		return encode(Reply{Failure: TooLarge})
	}
	return append(line, '\n')
}

type server struct {
	signIn SignIn
	// sessions has a client for each Credentials.
	sessions *lru.Cache
}

// answer signs in if there is no session, or if the one that there is has expired.
func (s *server) answer(ctx context.Context, request Request) Reply {
	if session, ok := s.sessions.Get(request.Credentials); ok {
		reply := perform(ctx, session.(*op.Client), request)
		if reply.Failure != BadToken {
			return reply
		}
		s.sessions.Remove(request.Credentials)
	}
	session, err := s.signIn(ctx, request.Credentials)
	if err != nil {
		return Reply{Failure: signInFailure(err)}
	}
	s.sessions.Add(request.Credentials, session)
	return perform(ctx, session, request)
}

// signInFailure keeps a refusal of the account from passing for that of one vault or item.
func signInFailure(err error) Failure {
	failure := failureOf(err)
	if failure == Denied || failure == Missing || failure == BadInput {
		return BadToken
	}
	return failure
}
