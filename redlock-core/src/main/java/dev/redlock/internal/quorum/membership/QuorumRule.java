package dev.redlock.internal.quorum.membership;

import java.util.List;

/** Which sets of nodes are a quorum: a majority that also intersects every majority of each earlier node list. */
public record QuorumRule(int nodeCount, List<Intersection> intersections) {

    /**
     * The requirement of one earlier node list.
     *
     * @param sharedNodes the nodes of this client that are also members of that list
     */
    public record Intersection(int sharedNodes, int requiredCount) {

        /** Returns the requirement that intersects every majority of a list of {@code listSize} nodes. */
        static Intersection withMajoritiesOf(int listSize, int sharedNodes) {
            return new Intersection(sharedNodes, listSize - computeMajority(listSize) + 1);
        }

        boolean isSatisfiedBy(int nodes) {
            return Integer.bitCount(nodes & sharedNodes) >= requiredCount;
        }
    }

    static int computeMajority(int nodeCount) {
        return nodeCount / 2 + 1;
    }

    public int getMajority() {
        return computeMajority(nodeCount);
    }

    public int getAllNodes() {
        return (int) ((1L << nodeCount) - 1);
    }

    public boolean isQuorum(int nodes) {
        if (Integer.bitCount(nodes) < getMajority()) {
            return false;
        }
        for (int i = 0; i < intersections.size(); i++) {
            if (!intersections.get(i).isSatisfiedBy(nodes)) {
                return false;
            }
        }
        return true;
    }

    /** Returns how many of the nodes, whichever they are, can fail and leave a quorum; negative if they are none. */
    public int countSpareNodes(int nodes) {
        int spareCount = Integer.bitCount(nodes) - getMajority();
        for (Intersection intersection : intersections) {
            spareCount = Math.min(
                    spareCount, Integer.bitCount(nodes & intersection.sharedNodes()) - intersection.requiredCount());
        }
        return spareCount;
    }
}
