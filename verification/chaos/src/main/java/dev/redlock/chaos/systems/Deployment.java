package dev.redlock.chaos.systems;

import java.util.List;
import java.util.Map;

/** Running servers, and the faults that their locks must tolerate. */
public interface Deployment extends AutoCloseable {

    /** How to start a client process. */
    record ClientSettings(List<String> addresses, List<String> jvmOptions, Map<String, String> environment) {
        ClientSettings(List<String> addresses) {
            this(addresses, List.of(), Map.of());
        }
    }

    ClientSettings getClientSettings(int clientIndex);

    int getServerCount();

    /** Returns how many servers the faults of one round may affect together. */
    default int getMaxFaultyServerCount() {
        return 1;
    }

    /** Returns the faults of servers and links. The runner adds those of client processes. */
    List<Fault> getFaults();

    /** Returns whether a client process may be replaced while other faults are active. */
    default boolean allowsRestartsDuringFaults() {
        return true;
    }

    @Override
    void close();
}
