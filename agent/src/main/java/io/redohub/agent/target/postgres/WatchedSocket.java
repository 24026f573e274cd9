package io.redohub.agent.target.postgres;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/** The socket beneath a connection and its TLS. It notes when bytes last moved, and closing it frees any caller. */
public final class WatchedSocket extends Socket {
    private static final int LARGEST_WRITE = 64 << 10;

    private volatile long lastMoved = System.nanoTime();

    long lastMoved() {
        return lastMoved;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                lastMoved = System.nanoTime();
                return count;
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; done += LARGEST_WRITE) {
                    out.write(bytes, offset + done, Math.min(LARGEST_WRITE, length - done));
                    lastMoved = System.nanoTime();
                }
            }
        };
    }

    /** The driver makes this by name and keeps its sockets to itself, so they come back through the calling thread. */
    public static final class Factory extends SocketFactory {
        private static final ThreadLocal<WatchedSocket> LATEST = new ThreadLocal<>();

        static WatchedSocket latest() {
            return LATEST.get();
        }

        static void forget() {
            LATEST.remove();
        }

        @Override
        public Socket createSocket() {
            LATEST.set(new WatchedSocket());
            return LATEST.get();
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw connectsItself();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
            throw connectsItself();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw connectsItself();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
            throw connectsItself();
        }

        private static UnsupportedOperationException connectsItself() {
            return new UnsupportedOperationException("The driver connects its own sockets");
        }
    }
}
