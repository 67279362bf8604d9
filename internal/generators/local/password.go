package local

import (
	"cmp"
	"context"
	crand "crypto/rand"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"time"

	"syncd/internal/api/genapi"
	"syncd/internal/budget"
	"syncd/internal/providers"
	"syncd/internal/secret"
)

const (
	defaultLength  = 24
	maxLength      = 4096
	maxPasswords   = 256
	maxSymbolBytes = 1024

	// drawTime is about what one character takes.
	drawTime = 50 * time.Nanosecond

	lowerCase      = "abcdefghijklmnopqrstuvwxyz"
	upperCase      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decimalDigits  = "0123456789"
	defaultSymbols = "~!@#$%^&*()_+`-={}|[]\\:\"<>?,./"
)

var encodings = map[string]func([]byte) string{
	"raw":       func(text []byte) string { return string(text) },
	"base64":    base64.StdEncoding.EncodeToString,
	"base64url": base64.URLEncoding.EncodeToString,
	"base32":    base32.StdEncoding.EncodeToString,
	"hex":       hex.EncodeToString,
}

// share is how many characters of a password come from one alphabet.
type share struct {
	name     string
	alphabet []rune
	count    int
}

func passwords(ctx context.Context, spec *genapi.PasswordSpec, _ *providers.Env) (*providers.Generated, error) {
	encode, ok := encodings[cmp.Or(spec.Encoding, "raw")]
	if !ok {
		return nil, invalid("encoding: must be raw, base64, base64url, base32 or hex")
	}
	keys := spec.SecretKeys
	if len(keys) == 0 {
		keys = []string{"password"}
	} else if len(keys) > maxPasswords {
		return nil, invalid("secretKeys: at most %d are allowed", maxPasswords)
	}
	shares, err := sharesOf(spec)
	if err != nil {
		return nil, err
	}
	values := secret.Map{}
	random := secureRandom()
	computation := budget.Compute(ctx)
	defer computation.End()
	for i, key := range keys {
		if key == "" || values[key] != nil {
			return nil, invalid("secretKeys[%d]: is empty or appears twice", i)
		}
		if err := computation.Spend(time.Duration(cmp.Or(spec.Length, defaultLength)) * drawTime); err != nil {
			return nil, err
		}
		password, err := draw(random, shares, spec.AllowRepeat)
		if err != nil {
			return nil, err
		}
		values[key] = secret.Value(encode([]byte(password)))
	}
	return &providers.Generated{Values: values}, nil
}

// secureRandom is a cryptographically strong generator with math/rand's unbiased choices and shuffle.
func secureRandom() *rand.Rand {
	var seed [32]byte
	_, _ = crand.Read(seed[:])             // it never fails
	return rand.New(rand.NewChaCha8(seed)) //nolint:gosec // ChaCha8 from a secret seed is a CSPRNG
}

func sharesOf(spec *genapi.PasswordSpec) ([]share, error) {
	length := cmp.Or(spec.Length, defaultLength)
	if length < 1 || length > maxLength {
		return nil, invalid("length: must be from 1 to %d", maxLength)
	}
	if len(spec.SymbolCharacters) > maxSymbolBytes {
		return nil, invalid("symbolCharacters: at most %d bytes are allowed", maxSymbolBytes)
	}
	letters := share{name: "letters", alphabet: []rune(lowerCase + upperCase)}
	if spec.NoUpper {
		letters.alphabet = []rune(lowerCase)
	}
	digits := shareOf("digits", decimalDigits, spec.Digits, length, spec.AllowRepeat)
	symbols := shareOf("symbols", cmp.Or(spec.SymbolCharacters, defaultSymbols), spec.Symbols, length, spec.AllowRepeat)
	if digits.count < 0 || symbols.count < 0 || digits.count > length-symbols.count {
		return nil, invalid("length: %d digits and %d symbols do not fit into %d characters; each defaults to a quarter of the length", digits.count, symbols.count, length)
	}
	letters.count = length - digits.count - symbols.count
	excess := letters.count - len(letters.alphabet)
	tooFewLetters := excess > 0 && !spec.AllowRepeat
	if tooFewLetters && spec.Symbols == nil {
		// The spec leaves the number of symbols open, so they fill the gap.
		moved := min(excess, len(symbols.alphabet)-symbols.count)
		letters.count -= moved
		symbols.count += moved
	}
	return []share{digits, symbols, letters}, nil
}

func shareOf(name, characters string, asked *int, length int, allowRepeat bool) share {
	alphabet := slices.Compact(slices.Sorted(slices.Values([]rune(characters))))
	switch {
	case asked != nil:
		return share{name, alphabet, *asked}
	case allowRepeat:
		return share{name, alphabet, length / 4}
	}
	return share{name, alphabet, min(length/4, len(alphabet))}
}

func draw(random *rand.Rand, shares []share, allowRepeat bool) (string, error) {
	var password []rune
	for _, share := range shares {
		// symbolCharacters may hold letters and digits.
		left := slices.DeleteFunc(slices.Clone(share.alphabet), func(r rune) bool { return !allowRepeat && slices.Contains(password, r) })
		if !allowRepeat && share.count > len(left) {
			return "", invalid("allowRepeat: must be true for %d %s, since there are only %d different ones", share.count, share.name, len(left))
		}
		for range share.count {
			i := random.IntN(len(left))
			password = append(password, left[i])
			if !allowRepeat {
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	random.Shuffle(len(password), func(i, j int) { password[i], password[j] = password[j], password[i] })
	return string(password), nil
}
