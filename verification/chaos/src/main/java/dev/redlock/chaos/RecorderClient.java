package dev.redlock.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.chaos.history.Event;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;

/** A worker's connection to the {@link Recorder}. It buffers nothing, so a killed client has reported all its events. */
final class RecorderClient {
    private final Socket socket;
    private final BufferedReader responses;

    RecorderClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        responses = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    void report(Event event) throws IOException {
        send(event.format());
    }

    long read(String attempt, String key, long token) throws IOException {
        send(String.join("\t", Register.READ, attempt, key, "" + token));
        return Long.parseLong(responses.readLine());
    }

    void write(String attempt, String key, long token, long value) throws IOException {
        send(String.join("\t", Register.WRITE, attempt, key, "" + token, "" + value));
        responses.readLine();
    }

    private void send(String line) throws IOException {
        socket.getOutputStream().write((line + "\n").getBytes(UTF_8));
    }
}
