package install

import (
	"os"
	"testing"

	"syncd/test/bed"
)

// Every provider is linked in, so one careless import of a vendor's SDK can double the size of the image.
func TestTheBinaryStaysSmall(t *testing.T) {
	const limit = 100_000_000
	binary, err := bed.Binary()
	check(t, err)
	info, err := os.Stat(binary)
	check(t, err)
	if info.Size() >= limit {
		t.Errorf("the stripped binary has %d bytes, want fewer than %d", info.Size(), limit)
	}
}
