package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** How a method's result signals the end of its work. */
public enum ResultKind {
    VALUE,
    FUTURE,
    MONO,
    FLUX;

    /** Types whose work runs, or whose data is read, after the method has returned. Most are optional dependencies. */
    private static final Set<String> DEFERRED = Set.of(
            "java.util.concurrent.Future",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Callable",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "java.util.stream.BaseStream",
            "java.util.Iterator",
            "java.util.Spliterator",
            "java.util.Enumeration",
            "java.io.InputStream",
            "java.io.Reader",
            "java.sql.ResultSet",
            "kotlin.sequences.Sequence",
            "kotlinx.coroutines.channels.ReceiveChannel",
            "org.hibernate.ScrollableResults",
            "org.apache.ibatis.cursor.Cursor",
            "org.jooq.Cursor",
            "kotlinx.coroutines.Job",
            "kotlinx.coroutines.flow.Flow",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    private static final ClassValue<Boolean> IS_DEFERRED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return DEFERRED.contains(type.getName())
                    || LockAnnotations.streamSupertypes(type).anyMatch(this::get)
                    || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
        }
    };

    public static ResultKind of(Method method) {
        if (Stream.of(method.getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"))) {
            throw new LockMisuseException(
                    method,
                    "a suspend function returns before its work is done, so the lock would end too early.",
                    "Return Mono or CompletableFuture from an ordinary function, with mono { } or future { }.");
        }
        rejectDeferredTypeArguments(method, ResolvableType.forMethodReturnType(method), new HashSet<>());
        Class<?> type = method.getReturnType();
        if (type == CompletableFuture.class || type == CompletionStage.class) {
            return FUTURE;
        }
        return switch (type.getName()) {
            case "reactor.core.publisher.Mono" -> MONO;
            case "reactor.core.publisher.Flux" -> FLUX;
            default -> {
                rejectDeferredType(method, type);
                yield VALUE;
            }
        };
    }

    /** Throws if a result of this type stands for work that goes on after the method has returned. */
    public static void rejectDeferredType(Method method, Class<?> result) {
        if (IS_DEFERRED.get(result)) {
            throw new LockMisuseException(
                    method,
                    "it returns " + ClassUtils.getShortName(result) + ", whose work would outlive the lock.",
                    "Consume it inside the method and return its data, for example as a List. For asynchronous work,"
                            + " declare the return type as CompletableFuture, CompletionStage, Mono or Flux, without a wrapper.");
        }
    }

    public boolean isReactive() {
        return this == MONO || this == FLUX;
    }

    /** Rejects {@code Optional<Stream<T>>}, {@code Mono<ResponseEntity<Flux<T>>>} and the like. */
    private static void rejectDeferredTypeArguments(Method method, ResolvableType type, Set<Type> visited) {
        for (ResolvableType argument :
                type.isArray() ? new ResolvableType[] {type.getComponentType()} : type.getGenerics()) {
            // A bound such as T extends Comparable<T> is recursive.
            if (visited.add(argument.getType())) {
                rejectDeferredType(method, argument.toClass());
                rejectDeferredTypeArguments(method, argument, visited);
            }
        }
    }

    /** What a skipped synchronous method returns. */
    public static @Nullable Object getSkippedResult(Method method) {
        return EMPTY.get(method.getReturnType());
    }
}
