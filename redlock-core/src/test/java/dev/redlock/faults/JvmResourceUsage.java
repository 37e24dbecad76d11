package dev.redlock.faults;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** The threads, sockets and heap of this JVM. Only an isolated test can rely on them. */
final class JvmResourceUsage {
    private JvmResourceUsage() {}

    static List<Thread> getClientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("redlock-"))
                .toList();
    }

    static long countSockets() {
        return Stream.of(new File("/proc/self/fd").listFiles())
                .filter(JvmResourceUsage::isSocket)
                .count();
    }

    private static boolean isSocket(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString().startsWith("socket:");
        } catch (IOException alreadyClosed) {
            return false;
        }
    }

    static long measureLiveHeapKilobytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024;
    }
}
