package dev.redlock.internal.client;

/**
 * Makes a stack overflow happen before an operation changes any state, instead of in the middle of it. The checked
 * headroom covers the client's own frames on an application thread, which do not include store or logging code.
 */
final class StackHeadroom {
    /** About 4 KB when compiled, and 12 KB when interpreted. */
    private static final int OPERATION_FRAME_COUNT = 48;

    private StackHeadroom() {}

    /** Throws {@link StackOverflowError} unless one operation fits on the stack. */
    static void checkForOperation() {
        var _ = recurse(OPERATION_FRAME_COUNT, 1, 2, 3, 4, 5, 6, 7, 8);
    }

    /** Requires twice as much, so that the release that follows at a similar depth cannot overflow. */
    static void checkForAcquire() {
        var _ = recurse(2 * OPERATION_FRAME_COUNT, 1, 2, 3, 4, 5, 6, 7, 8);
    }

    /** The eight values are live across the call, so a compiled frame has to store them too. */
    private static long recurse(int frameCount, long a, long b, long c, long d, long e, long f, long g, long h) {
        if (frameCount == 0) {
            return a;
        }
        long result = recurse(frameCount - 1, b + 1, c + 1, d + 1, e + 1, f + 1, g + 1, h + 1, a + 1);
        return ((((((result * a) + b) * c) + d) * e + f) * g) + h;
    }
}
