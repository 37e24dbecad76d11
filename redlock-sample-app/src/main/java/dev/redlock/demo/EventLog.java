package dev.redlock.demo;

import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The live page's most recent events, newest first, each with its local time. */
final class EventLog {
    private static final int MAX_EVENT_COUNT = 8;
    private static final DateTimeFormatter TIME_FORMAT = DateTimeFormatter.ofPattern("HH:mm:ss");

    private final Deque<String> events = new ArrayDeque<>();

    synchronized void addEvent(String message) {
        events.addFirst(LocalTime.now(ZoneId.systemDefault()).format(TIME_FORMAT) + " " + message);
        if (events.size() > MAX_EVENT_COUNT) {
            events.removeLast();
        }
    }

    synchronized List<String> getEvents() {
        return List.copyOf(events);
    }
}
