package dev.redlock.benchmarks;

import dev.redlock.benchmarks.drivers.LockImplementation;

/** One measured configuration: a lock implementation, its servers and a workload. */
record BenchmarkCase(LockImplementation implementation, int nodeCount, Workload workload, Network network) {

    enum Network {
        HEALTHY("", 0),
        DELAY_1_MS(", 1 ms round trip", 1),
        DELAY_10_MS(", 10 ms round trip", 10),
        ONE_FROZEN(", one frozen", 0),
        ONE_KILLED(", one killed", 0);

        /** The delay that a proxy adds to each round trip; 0 for a direct connection. */
        final int delayMillis;

        private final String labelSuffix;

        Network(String labelSuffix, int delayMillis) {
            this.labelSuffix = labelSuffix;
            this.delayMillis = delayMillis;
        }
    }

    BenchmarkCase(LockImplementation implementation, int nodeCount, Workload workload) {
        this(implementation, nodeCount, workload, Network.HEALTHY);
    }

    BenchmarkCase with(Network network) {
        return new BenchmarkCase(implementation, nodeCount, workload, network);
    }

    BenchmarkCase with(LockImplementation implementation) {
        return new BenchmarkCase(implementation, nodeCount, workload, network);
    }

    BenchmarkCase with(Workload workload) {
        return new BenchmarkCase(implementation, nodeCount, workload, network);
    }

    BenchmarkCase withNodeCount(int nodeCount) {
        return new BenchmarkCase(implementation, nodeCount, workload, network);
    }

    String getLabel() {
        return implementation.name() + ", " + nodeCount + (nodeCount == 1 ? " node" : " nodes") + network.labelSuffix
                + ", " + workload.name();
    }
}
