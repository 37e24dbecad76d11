package dev.redlock.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A Redis proxy that can change its server while clients' connections stay open, as a managed service does at a
 * failover. Put a {@link FaultProxy} in front of it for network faults.
 *
 * <p>A connection moves between two commands, also within a pipeline, but not within {@code MULTI}. Its login and
 * database number are replayed. A connection that has subscribed stays with its server.
 */
public final class SwitchingProxy implements AutoCloseable {
    private static final Set<String> SESSION_COMMANDS = Set.of("AUTH", "HELLO", "SELECT");

    private final ReservedPort port = ReservedPort.reserve();
    private final ServerSocket listener;
    private final Set<Socket> clientSockets = ConcurrentHashMap.newKeySet();
    private volatile int serverPort;

    private SwitchingProxy(int serverPort) {
        this.serverPort = serverPort;
        listener = port.listen(ReservedPort.HOST);
    }

    public static SwitchingProxy to(RedisServer server) {
        SwitchingProxy proxy = new SwitchingProxy(server.getPort());
        ProxyPipe.startThread(proxy::acceptConnections);
        return proxy;
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return port.getAddress();
    }

    public int getPort() {
        return port.getNumber();
    }

    /** Sends every later command to this server. A command in flight is still answered by the previous one. */
    public void switchTo(RedisServer server) {
        serverPort = server.getPort();
    }

    @Override
    public void close() {
        try (port) {
            listener.close();
            for (Socket socket : clientSockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void acceptConnections() {
        try {
            while (true) {
                Socket client = listener.accept();
                clientSockets.add(client);
                ProxyPipe.startThread(() -> serve(client));
            }
        } catch (IOException listenerClosed) {
            // The proxy was closed.
        }
    }

    private void serve(Socket client) {
        try (client) {
            client.setTcpNoDelay(true);
            InputStream requests = new BufferedInputStream(client.getInputStream());
            List<byte[]> sessionCommands = new ArrayList<>();
            byte[] request = readMessage(requests);
            while (true) {
                try (Socket server = new Socket(InetAddress.ofLiteral(ReservedPort.HOST), serverPort)) {
                    server.setTcpNoDelay(true);
                    InputStream replies = new BufferedInputStream(server.getInputStream());
                    for (byte[] command : sessionCommands) {
                        server.getOutputStream().write(command);
                        readMessage(replies);
                    }
                    boolean inTransaction = false;
                    while (inTransaction || server.getPort() == serverPort) {
                        String name = parseCommandName(request);
                        server.getOutputStream().write(request);
                        if (name.endsWith("SUBSCRIBE")) {
                            ProxyPipe.startThread(() -> copyThenClose(replies, client));
                            copyThenClose(requests, server);
                            return;
                        }
                        if (SESSION_COMMANDS.contains(name)) {
                            sessionCommands.add(request);
                        }
                        inTransaction = name.equals("MULTI") || (inTransaction && !name.matches("EXEC|DISCARD"));
                        client.getOutputStream().write(readMessage(replies));
                        request = readMessage(requests);
                    }
                }
            }
        } catch (IOException disconnected) {
            // The client or the server has closed its connection, and the other one is closed with it.
        } finally {
            clientSockets.remove(client);
        }
    }

    private static void copyThenClose(InputStream source, Socket destination) {
        try (destination) {
            source.transferTo(destination.getOutputStream());
        } catch (IOException disconnected) {
            // Closing the destination ends the copy in the opposite direction too.
        }
    }

    private static String parseCommandName(byte[] request) {
        String head = new String(request, 0, Math.min(request.length, 64), ISO_8859_1);
        return head.split("\r\n", 4)[2].toUpperCase(Locale.ROOT);
    }

    private static byte[] readMessage(InputStream input) throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        for (int remainingValues = 1; remainingValues > 0; remainingValues--) {
            String header = readLine(input);
            message.write(header.getBytes(ISO_8859_1));
            char type = header.charAt(0);
            int length = "*~>%$=!".indexOf(type) < 0
                    ? -1
                    : Integer.parseInt(header.substring(1).strip());
            if (length >= 0) {
                switch (type) {
                    case '$', '=', '!' -> message.write(input.readNBytes(length + 2));
                    case '%' -> remainingValues += 2 * length;
                    default -> remainingValues += length;
                }
            }
        }
        return message.toByteArray();
    }

    private static String readLine(InputStream input) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = 0; next != '\n'; ) {
            next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            line.append((char) next);
        }
        return line.toString();
    }
}
