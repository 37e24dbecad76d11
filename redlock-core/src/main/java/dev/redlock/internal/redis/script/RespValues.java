package dev.redlock.internal.redis.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Converts the values of script arguments and replies. */
final class RespValues {
    private RespValues() {}

    static byte[] encode(String text) {
        return text.getBytes(UTF_8);
    }

    static String getText(List<?> reply, int index) {
        return new String((byte[]) reply.get(index), UTF_8);
    }

    static long getNumber(List<?> reply, int index) {
        return (Long) reply.get(index);
    }
}
