package dev.redlock.spring.internal.invocation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.io.InputStream;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A result that would be consumed after the release stops the start-up. */
class LazyResultsTest {

    static Stream<Class<?>> getLazyServices() {
        return Stream.of(LazyResultsTest.class.getDeclaredClasses())
                .filter(type -> type != EagerResults.class)
                .sorted(Comparator.comparing(Class::getName));
    }

    @ParameterizedTest
    @MethodSource("getLazyServices")
    void aLazyResultIsRejected(Class<?> service) {
        assertThatThrownBy(() -> TestApp.of(service).close())
                .rootCause()
                .hasMessageContainingAll(service.getSimpleName() + ".load", "would outlive the lock", "as a List");
    }

    @Test
    void eagerResultsAreAcceptedAndALazyOneBehindObjectFailsTheCall() {
        try (TestApp app = TestApp.of(EagerResults.class)) {
            EagerResults service = app.getBean(EagerResults.class);
            assertThat(service.wrap("a")).containsExactly(Optional.of("a"));
            assertThatThrownBy(() -> service.identity(Stream.empty())).hasMessageContaining("would outlive the lock");
        }
    }

    static class EagerResults {
        @DistributedLock
        <T extends Comparable<T>> Iterable<Optional<T>> wrap(T value) {
            return List.of(Optional.of(value));
        }

        @DistributedLock
        Object identity(Object value) {
            return value;
        }
    }

    static class StreamResult {
        @DistributedLock
        Stream<String> load() {
            return Stream.empty();
        }
    }

    static class PrimitiveStreamResult {
        @DistributedLock
        LongStream load() {
            return LongStream.empty();
        }
    }

    static class IteratorResult {
        @DistributedLock
        Iterator<String> load() {
            return Collections.emptyIterator();
        }
    }

    static class InputStreamResult {
        @DistributedLock
        InputStream load() {
            return InputStream.nullInputStream();
        }
    }

    static class FutureOfStream {
        @DistributedLock
        CompletableFuture<Stream<String>> load() {
            return new CompletableFuture<>();
        }
    }

    static class WrappedFlux {
        @DistributedLock
        Mono<ResponseEntity<Flux<String>>> load() {
            return Mono.empty();
        }
    }

    static class ListOfFutures {
        @DistributedLock
        List<? extends CompletableFuture<String>> load() {
            return List.of();
        }
    }
}
