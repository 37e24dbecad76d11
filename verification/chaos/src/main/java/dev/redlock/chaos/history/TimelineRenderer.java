package dev.redlock.chaos.history;

import dev.redlock.chaos.history.Event.Tag;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Draws holders and faults on one self-contained page, in strips of twenty leases. */
public final class TimelineRenderer {
    private static final List<String> COLORS =
            List.of("#0969da", "#1a7f37", "#8250df", "#bf8700", "#1b7c83", "#57606a");
    private static final int LEFT = 100;
    private static final int WIDTH = 1200;
    private static final int TOP = 20;
    private static final int LANE = 22;

    private final CheckResult result;
    private final History history;
    private final List<String> clients;
    private final List<String> lanes;
    private final long stripNanos;
    private final StringBuilder page = new StringBuilder();
    private long stripStartNanos;

    private TimelineRenderer(CheckResult result) {
        this.result = result;
        history = result.history();
        stripNanos = Math.max(1, Math.min(20 * history.leaseNanos, history.endNanos - history.startNanos));
        clients = history.attempts.values().stream()
                .map(Attempt::getClientName)
                .distinct()
                .sorted()
                .toList();
        Stream<String> subjects = Stream.concat(
                history.getEvents(Tag.FAULT).stream().map(fault -> fault.getText(0)),
                result.violations().stream().map(Violation::subject));
        lanes = Stream.concat(history.leasesByKey.keySet().stream(), subjects.sorted())
                .distinct()
                .toList();
    }

    public static String render(CheckResult result) {
        return new TimelineRenderer(result).render();
    }

    private String render() {
        append(
                """
                <!doctype html><html lang="en"><meta charset="utf-8"><title>%s</title>
                <style>body{font:14px sans-serif;margin:20px;max-width:1320px}pre{white-space:pre-wrap}
                svg{display:block;margin-top:14px;font-size:11px}</style>
                <h1>%s</h1><pre>%s</pre><p>Valid leases of
                """,
                escape(history.title),
                result.violations().isEmpty() ? "No violation" : "Violations found",
                escape(result.formatSummary()));
        clients.forEach(client -> append("<b style='color:%s'>%s</b> ", getColor(client), escape(client)));
        append("""
                &emsp;<span style='background:#ffd8b5'>fault</span> <span style='background:#e6f6e9'>stable</span>
                &emsp;× stale request refused&emsp;<b style='color:red'>◯</b> violation</p>
                """);
        for (stripStartNanos = history.startNanos; stripStartNanos < history.endNanos; stripStartNanos += stripNanos) {
            append("<svg viewBox='0 0 %d %d'>", LEFT + WIDTH + 20, TOP + lanes.size() * LANE + 2);
            drawBackground();
            history.leasesByKey.forEach(this::drawHolders);
            drawFaults();
            drawMarkers();
            append("</svg>\n");
        }
        return page.append("</html>\n").toString();
    }

    private void drawBackground() {
        int height = lanes.size() * LANE;
        for (Event stable : history.getEvents(Tag.STABLE)) {
            drawBox(
                    stable.timeNanos(),
                    history.findNextEventTime(Tag.FAULT, stable.timeNanos()),
                    TOP,
                    height,
                    "fill='#e6f6e9'");
        }
        for (long tickNanos = stripStartNanos;
                tickNanos <= stripStartNanos + stripNanos;
                tickNanos += 2 * history.leaseNanos) {
            append("<path d='M%d %dv%d' stroke='#ddd'/>", toX(tickNanos), TOP, height);
            append(
                    "<text x='%d' y='14' text-anchor='middle'>%.1f s</text>",
                    toX(tickNanos), (tickNanos - history.startNanos) / 1e9);
        }
        for (String lane : lanes) {
            append("<path d='M0 %dh%d' stroke='#ddd'/>", getLaneY(lane), LEFT + WIDTH);
            append("<text y='%d'>%s</text>", getLaneY(lane) + 15, escape(lane));
        }
    }

    /** Each client has its own track within the lane, so that an overlap shows. */
    private void drawHolders(String key, List<Attempt> leases) {
        int track = Math.max(1, (LANE - 2) / clients.size());
        List<Attempt> visible = leases.stream()
                .filter(lease -> isVisible(lease.grantedAtNanos, lease.getValidUntilNanos()))
                .toList();
        for (String client : clients) {
            int y = getLaneY(key) + 1 + track * clients.indexOf(client) + track / 2;
            append("<path stroke='%s' stroke-width='%d' d='", getColor(client), track);
            visible.stream()
                    .filter(lease -> lease.getClientName().equals(client))
                    .forEach(lease -> append(
                            "M%d %dh%d",
                            toX(lease.grantedAtNanos),
                            y,
                            computeWidth(lease.grantedAtNanos, lease.getValidUntilNanos())));
            append("'/>");
        }
    }

    private void drawFaults() {
        for (Event fault : history.getEvents(Tag.FAULT)) {
            long healedAtNanos = history.findNextEventTime(Tag.HEALED, fault.timeNanos());
            if (isVisible(fault.timeNanos(), healedAtNanos)) {
                int y = getLaneY(fault.getText(0));
                drawBox(fault.timeNanos(), healedAtNanos, y + 2, LANE - 4, "fill='#ffd8b5'");
                append("<text x='%d' y='%d'>%s</text>", toX(fault.timeNanos()) + 3, y + 15, escape(fault.getText(1)));
            }
        }
    }

    private void drawMarkers() {
        for (Event refusal : history.getEvents(Tag.REFUSED)) {
            if (isVisible(refusal.timeNanos(), refusal.timeNanos())) {
                append(
                        "<text x='%d' y='%d' font-size='16'>×</text>",
                        toX(refusal.timeNanos()) - 5, getLaneY(refusal.getText(1)) + 16);
            }
        }
        for (Violation violation : result.violations()) {
            if (isVisible(violation.timeNanos(), violation.timeNanos())) {
                append(
                        "<circle cx='%d' cy='%d' r='11' fill='transparent' stroke='red' stroke-width='2'>",
                        toX(violation.timeNanos()), getLaneY(violation.subject()) + LANE / 2);
                append("<title>%s</title></circle>", escape(result.formatViolation(violation)));
            }
        }
    }

    private void drawBox(long startNanos, long endNanos, int y, int height, String style) {
        if (isVisible(startNanos, endNanos)) {
            append(
                    "<rect x='%d' y='%d' width='%d' height='%d' %s/>",
                    toX(startNanos), y, computeWidth(startNanos, endNanos), height, style);
        }
    }

    private boolean isVisible(long startNanos, long endNanos) {
        return endNanos >= stripStartNanos && startNanos <= stripStartNanos + stripNanos;
    }

    private long toX(long timeNanos) {
        return LEFT + Math.max(0, Math.min(stripNanos, timeNanos - stripStartNanos)) * WIDTH / stripNanos;
    }

    private long computeWidth(long startNanos, long endNanos) {
        return Math.max(1, toX(endNanos) - toX(startNanos));
    }

    private int getLaneY(String lane) {
        return TOP + lanes.indexOf(lane) * LANE;
    }

    private String getColor(String client) {
        return COLORS.get(clients.indexOf(client) % COLORS.size());
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not on the class path.
    private void append(String format, Object... values) {
        page.append(String.format(Locale.ROOT, format, values));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
