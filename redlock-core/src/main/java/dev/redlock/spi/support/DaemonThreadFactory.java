package dev.redlock.spi.support;

import java.util.concurrent.ThreadFactory;

/** Names the library's threads, and keeps them from holding up the JVM's exit. */
public record DaemonThreadFactory(String name) implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
        return Thread.ofPlatform()
                .name("redlock-" + name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
    }
}
