package dev.redlock.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The only source of randomness in a run. All bounds are inclusive. */
final class SeededRandom {

    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Returns true with a probability of 1 / {@code denominator}. */
    boolean isOneIn(int denominator) {
        return random.nextInt(denominator) == 0;
    }

    int nextInt(int min, int max) {
        return random.nextInt(min, max + 1);
    }

    long nextLong(long max) {
        return random.nextLong(max + 1);
    }

    /** Each order of magnitude in the range is equally likely. */
    long nextLogUniform(long min, long max) {
        return (long) (min * StrictMath.pow((double) max / min, random.nextDouble()));
    }

    long randomizeSign(long value) {
        return isOneIn(2) ? value : -value;
    }

    <T> T pickElement(List<T> elements) {
        return elements.get(random.nextInt(elements.size()));
    }

    /** Returns one element in half of the calls, and otherwise any number from one to all. */
    <T> List<T> pickSubset(List<T> elements) {
        List<T> remaining = new ArrayList<>(elements);
        List<T> subset = new ArrayList<>();
        for (int i = isOneIn(2) ? 1 : nextInt(1, elements.size()); i > 0; i--) {
            subset.add(remaining.remove(nextInt(0, remaining.size() - 1)));
        }
        return subset;
    }

    RandomGenerator splitGenerator() {
        return random.split();
    }
}
