package dev.redlock.chaos.systems;

/** One type of fault. No other fault has the same targets until it has been healed. */
public record Fault(String name, int serverCount, int clientCount, Injector injector) {

    /** The recovery action of an instantaneous fault. */
    public static final Runnable NO_RECOVERY = () -> {};

    /** Injects a fault. */
    public interface Injector {
        /** Returns the recovery action. */
        Runnable inject(FaultContext context) throws InterruptedException;
    }

    public static Fault onClient(String name, Injector injector) {
        return new Fault(name, 0, 1, injector);
    }

    public static Fault onServers(String name, int serverCount, Injector injector) {
        return new Fault(name, serverCount, 0, injector);
    }
}
