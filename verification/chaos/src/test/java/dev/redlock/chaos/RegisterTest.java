package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RegisterTest {
    @Test
    void aNewHoldersReadFencesTheOldHolder() {
        List<Event> history = new ArrayList<>();
        Register register = new Register(history::add);
        register.read("old", "k", 1);
        register.read("new", "k", 2);

        assertThat(register.write("old", "k", 1, 7)).isEqualTo(Register.REFUSED);
        register.write("new", "k", 2, 1);
        assertThat(register.read("next", "k", 3)).isOne();
        assertThat(history).extracting(Event::tag).containsExactly(Tag.REFUSED, Tag.WROTE);
    }
}
