package confine

import (
	"encoding/binary"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// The kernel lists its sockets through sock_diag(7), whose structures these offsets follow.
const (
	stateListening = 10

	inetRequestSize = 56
	inetReplySize   = 72
	unixRequestSize = 24
	unixReplySize   = 16

	unixShowNameAndFile = 1 | 2
	unixName            = 0
	unixFile            = 1
)

type tcpServer struct {
	endpoint
	inode uint32
}

type unixServer struct {
	name                         []byte
	inode, fileInode, fileDevice uint32
}

func tcpServers() ([]tcpServer, error) {
	var servers []tcpServer
	for family, size := range map[byte]int{unix.AF_INET: 4, unix.AF_INET6: 16} {
		request := make([]byte, inetRequestSize)
		request[0], request[1] = family, unix.IPPROTO_TCP
		binary.NativeEndian.PutUint32(request[4:], 1<<stateListening)
		replies, err := listSockets(request, inetReplySize)
		if err != nil {
			return nil, err
		}
		for _, reply := range replies {
			servers = append(servers, tcpServer{newEndpoint(reply[8:8+size], reply[4:]), binary.NativeEndian.Uint32(reply[68:])})
		}
	}
	return servers, nil
}

// unixServers lists the unix sockets that listen, or take datagrams.
func unixServers() ([]unixServer, error) {
	request := make([]byte, unixRequestSize)
	request[0] = unix.AF_UNIX
	binary.NativeEndian.PutUint32(request[4:], ^uint32(0))
	binary.NativeEndian.PutUint32(request[12:], unixShowNameAndFile)
	replies, err := listSockets(request, unixReplySize)
	var servers []unixServer
	for _, reply := range replies {
		if reply[1] != unix.SOCK_DGRAM && reply[2] != stateListening {
			continue
		}
		server := unixServer{inode: binary.NativeEndian.Uint32(reply[4:])}
		for rest := reply[unixReplySize:]; len(rest) >= unix.SizeofRtAttr; {
			size := int(binary.NativeEndian.Uint16(rest))
			switch value := rest[unix.SizeofRtAttr:size]; binary.NativeEndian.Uint16(rest[2:]) {
			case unixName:
				server.name = value
			case unixFile:
				server.fileInode, server.fileDevice = binary.NativeEndian.Uint32(value), binary.NativeEndian.Uint32(value[4:])
			}
			rest = rest[min((size+3)&^3, len(rest)):]
		}
		servers = append(servers, server)
	}
	return servers, err
}

func listSockets(request []byte, replySize int) ([][]byte, error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(socket)
	header := make([]byte, unix.SizeofNlMsghdr)
	binary.NativeEndian.PutUint32(header, uint32(len(header)+len(request)))
	binary.NativeEndian.PutUint16(header[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(header[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	if _, err := unix.Write(socket, append(header, request...)); err != nil {
		return nil, err
	}
	var replies [][]byte
	for {
		buffer := make([]byte, 8<<10)
		n, err := unix.Read(socket, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			switch {
			case message.Header.Type == unix.NLMSG_DONE:
				return replies, nil
			case message.Header.Type == unix.NLMSG_ERROR || len(message.Data) < replySize:
				return nil, fmt.Errorf("this kernel does not list its sockets: %w", unix.EACCES)
			}
			replies = append(replies, message.Data)
		}
	}
}
