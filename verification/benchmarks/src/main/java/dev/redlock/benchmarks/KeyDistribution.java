package dev.redlock.benchmarks;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** How a workload selects its keys. */
enum KeyDistribution {
    /** A key is never used twice. */
    UNIQUE(0),
    /** Unique keys of 1,000 bytes. */
    LONG(0),
    ONE(1),
    /** A fixed key for each thread, which the driver must lock together with one common key. */
    PER_THREAD(1),
    /** The key of rank n is selected 1/n as often as the key of rank 1. */
    ZIPF(10_000);

    private static final String PADDING = "x".repeat(1000);
    private static final double[] ZIPF_CUMULATIVE_WEIGHTS = new double[ZIPF.contendedKeyCount];

    static {
        double sum = 0;
        for (int rank = 1; rank <= ZIPF_CUMULATIVE_WEIGHTS.length; rank++) {
            sum += 1.0 / rank;
            ZIPF_CUMULATIVE_WEIGHTS[rank - 1] = sum;
        }
    }

    /** The number of keys that threads contend for; 0 without contention. */
    final int contendedKeyCount;

    KeyDistribution(int contendedKeyCount) {
        this.contendedKeyCount = contendedKeyCount;
    }

    long selectKeyIndex(int threadIndex, long unusedKeyIndex) {
        return switch (this) {
            case UNIQUE, LONG -> unusedKeyIndex;
            case ONE -> 0;
            case PER_THREAD -> threadIndex;
            case ZIPF -> {
                double weight = ThreadLocalRandom.current().nextDouble(ZIPF_CUMULATIVE_WEIGHTS[contendedKeyCount - 1]);
                int index = Arrays.binarySearch(ZIPF_CUMULATIVE_WEIGHTS, weight);
                yield index < 0 ? -index - 1 : index;
            }
        };
    }

    /** Returns the index of the contended key that a cycle on {@code keyIndex} must hold exclusively. */
    int getContendedKeyIndex(long keyIndex) {
        return this == ZIPF ? (int) keyIndex : 0;
    }

    String formatKey(long keyIndex) {
        String key = "k" + keyIndex;
        return this == LONG ? key + PADDING.substring(key.length()) : key;
    }
}
