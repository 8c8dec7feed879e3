package sign

import (
	"context"
	"crypto/rand"
	"crypto/sha512"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// SSH keys sign in OpenSSH's SSHSIG format, which ssh-keygen -Y verify reads. Its
// namespace keeps an approval from being taken for a login or a commit's signature.
const (
	sshMagic     = "SSHSIG"
	sshNamespace = "uah"
	sshHash      = "sha512"
)

type sshSignature struct {
	Version                   uint32
	PublicKey                 []byte
	Namespace, Reserved, Hash string
	Signature                 []byte
}

func sshSignedData(message []byte) []byte {
	sum := sha512.Sum512(message)
	return append([]byte(sshMagic), ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{sshNamespace, "", sshHash, sum[:]})...)
}

func sshSign(signer ssh.Signer, message []byte) (_ []byte, err error) {
	var signed *ssh.Signature
	if chooser, ok := signer.(ssh.AlgorithmSigner); ok && signer.PublicKey().Type() == ssh.KeyAlgoRSA {
		signed, err = chooser.SignWithAlgorithm(rand.Reader, sshSignedData(message), ssh.KeyAlgoRSASHA512)
	} else {
		signed, err = signer.Sign(rand.Reader, sshSignedData(message))
	}
	if err != nil {
		return nil, err
	}
	wire := sshSignature{1, signer.PublicKey().Marshal(), sshNamespace, "", sshHash, ssh.Marshal(signed)}
	return append([]byte(sshMagic), ssh.Marshal(wire)...), nil
}

func (p PublicKey) verifySSH(message, signed []byte) (err error) {
	var wire sshSignature
	var inner ssh.Signature
	if ssh.Unmarshal(signed[len(sshMagic):], &wire) != nil || ssh.Unmarshal(wire.Signature, &inner) != nil {
		return errors.New("the SSH signature is malformed")
	}
	if inner.Format == ssh.KeyAlgoRSA {
		return errors.New("the SSH signature uses SHA-1")
	}
	key := p.ssh
	if key == nil {
		if key, err = ssh.NewPublicKey(p.key); err != nil {
			return err
		}
	}
	return key.Verify(sshSignedData(message), &inner)
}

func sshPublicKey(key ssh.PublicKey) PublicKey {
	var public PublicKey
	// An agent hands out keys in wire form only.
	if parsed, err := ssh.ParsePublicKey(key.Marshal()); err == nil {
		key = parsed
	}
	if plain, ok := key.(ssh.CryptoPublicKey); ok && key.Type() != ssh.KeyAlgoSKED25519 && key.Type() != ssh.KeyAlgoSKECDSA256 {
		public, _ = newPublicKey(plain.CryptoPublicKey()) // DSA has no such form either
	}
	public.ssh = key
	return public
}

func openSSH(text []byte, ref string, prompt Prompt) (*Key, error) {
	signer, err := ssh.ParsePrivateKey(text)
	locked, protected := errors.AsType[*ssh.PassphraseMissingError](err)
	if protected {
		if key, err := FromAgent(sshPublicKey(locked.PublicKey)); err == nil {
			return key, nil
		}
		_, err = unlock(ref, prompt, func(password []byte) (err error) {
			signer, err = ssh.ParsePrivateKeyWithPassphrase(text, password)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return &Key{sshPublicKey(signer.PublicKey()), protected, func(_ context.Context, message []byte) ([]byte, error) {
		return sshSign(signer, message)
	}}, nil
}

// FromAgent returns the first key in ssh-agent that is among the wanted ones.
func FromAgent(wanted ...PublicKey) (key *Key, err error) {
	err = withAgentKey(wanted, func(signer ssh.Signer) error {
		key = &Key{Public: sshPublicKey(signer.PublicKey()), Protected: true}
		return nil
	})
	if err != nil {
		return nil, err
	}
	key.sign = func(_ context.Context, message []byte) (signed []byte, err error) {
		err = withAgentKey([]PublicKey{key.Public}, func(signer ssh.Signer) (err error) {
			signed, err = sshSign(signer, message)
			return err
		})
		return signed, err
	}
	return key, nil
}

func withAgentKey(wanted []PublicKey, use func(ssh.Signer) error) error {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return errors.New("no ssh-agent is running (SSH_AUTH_SOCK is not set)")
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return fmt.Errorf("reach ssh-agent: %w", err)
	}
	defer conn.Close()
	signers, err := agent.NewClient(conn).Signers()
	if err != nil {
		return fmt.Errorf("ask ssh-agent for its keys: %w", err)
	}
	for _, signer := range signers {
		if slices.ContainsFunc(wanted, sshPublicKey(signer.PublicKey()).Equal) {
			return use(signer)
		}
	}
	return errors.New("ssh-agent does not hold that key\nnext: ssh-add KEY")
}
