//go:build unix && !(linux && (amd64 || arm64))

package launcher

import "errors"

func inviteTracer(int) (thread int) { return 0 }

func attach(watchRequest) (follow func(shims), err error) {
	return nil, errors.New("that takes Linux, on amd64 or arm64")
}
