package dev.redlock.chaos.systems;

/** A deployment whose client settings change, one client at a time, between fault rounds. */
public interface RollingDeploy extends Deployment {

    /** The client whose settings have changed, and the name of the change. */
    record Step(int clientIndex, String name) {}

    /** Returns whether all clients have the same settings, so that the next step begins a new change. */
    boolean isComplete();

    /** Changes the settings of the next client, which the runner then restarts. */
    Step advance();
}
