package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.Scan;
import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.List;
import java.util.function.Consumer;

/** Copies every reservation of some nodes to other nodes, one page at a time. */
final class ReservationCopier {

    /** The sources that were read completely, and the targets that have everything that was read. */
    record Result(int sources, int targets) {}

    private final List<Node> targets;
    private final Consumer<Result> onComplete;
    private int completedSources;
    private int intactTargets;
    private int pendingCount = 1;

    private ReservationCopier(List<Node> targets, Consumer<Result> onComplete) {
        this.targets = targets;
        this.onComplete = onComplete;
        targets.forEach(target -> intactTargets |= target.getMask());
    }

    static void copy(List<Node> sources, List<Node> targets, Consumer<Result> onComplete) {
        ReservationCopier copier = new ReservationCopier(targets, onComplete);
        sources.forEach(source -> copier.readPage(source, Scan.BOUNDARY_CURSOR));
        copier.completeOne();
    }

    private void readPage(Node source, String cursor) {
        pendingCount++;
        source.getChannel().send(new Scan(cursor, NodeRequest.ScanFilter.RESERVATIONS, 0), response -> {
            if (response instanceof NodeResponse.Page page) {
                page.records().forEach(scanned -> writeToTargets(source, scanned));
                if (page.cursor().equals(Scan.BOUNDARY_CURSOR)) {
                    completedSources |= source.getMask();
                } else {
                    readPage(source, page.cursor());
                }
            }
            completeOne();
        });
    }

    private void writeToTargets(Node source, NodeResponse.ScannedRecord scanned) {
        NodeRequest copy = new NodeRequest.CopyReservation(
                scanned.key(), scanned.record().withReservedMillis(scanned.reservedMillis()));
        for (Node target : targets) {
            if (target.getIndex() != source.getIndex()) {
                pendingCount++;
                target.getChannel().send(copy, response -> {
                    if (!(response instanceof NodeResponse.Completed)) {
                        intactTargets &= ~target.getMask();
                    }
                    completeOne();
                });
            }
        }
    }

    private void completeOne() {
        if (--pendingCount == 0) {
            onComplete.accept(new Result(completedSources, intactTargets));
        }
    }
}
