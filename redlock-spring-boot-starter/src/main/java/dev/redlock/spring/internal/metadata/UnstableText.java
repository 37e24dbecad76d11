package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.util.ReflectionUtils;

/** The reasons why equal values can have different text in two JVMs, and the JDK types that each applies to. */
enum UnstableText {
    TIME_ZONE(
            "depends on the JVM's time zone",
            "Use a java.time value, such as toInstant() or toLocalDate(), or the epoch milliseconds."),
    ITERATION_ORDER("depends on its iteration order", "Use a sorted collection or map, or a List."),
    HOST_NAME("depends on whether its host name has been resolved", "Use getHostAddress() or getHostString()."),
    IDENTITY(
            "comes from the default toString, which differs in each JVM", "Use one of its properties, such as its id.");

    private final String reason;
    private final String fix;

    UnstableText(String reason, String fix) {
        this.reason = reason;
        this.fix = fix;
    }

    /** The reason that applies to an object of exactly this class, not counting the objects that it contains. */
    static @Nullable UnstableText findReason(Class<?> type) {
        if (isSubtype(type, Date.class, Calendar.class, TimeZone.class)) {
            return TIME_ZONE;
        }
        if (isSubtype(type, InetAddress.class, InetSocketAddress.class)) {
            return HOST_NAME;
        }
        if (isSubtype(type, Collection.class, Map.class)) {
            return isSubtype(
                            type,
                            List.class,
                            Deque.class,
                            SortedSet.class,
                            EnumSet.class,
                            SortedMap.class,
                            EnumMap.class)
                    ? null
                    : ITERATION_ORDER;
        }
        return isInheritedFromObject(type, "toString") ? IDENTITY : null;
    }

    /** Whether {@code hashCode()} differs in each JVM. */
    static boolean hasIdentityHashCode(Class<?> type) {
        return Enum.class.isAssignableFrom(type) || isInheritedFromObject(type, "hashCode");
    }

    InvalidLockKeyException createException(Class<?> type) {
        return new InvalidLockKeyException("contains a " + type.getTypeName() + ", whose text " + reason + ".", fix);
    }

    private static boolean isInheritedFromObject(Class<?> type, String methodName) {
        Method method = ReflectionUtils.findMethod(type, methodName);
        // A native image may hide an override from reflection.
        return !NativeDetector.inNativeImage() && method != null && method.getDeclaringClass() == Object.class;
    }

    private static boolean isSubtype(Class<?> type, Class<?>... supertypes) {
        return Stream.of(supertypes).anyMatch(supertype -> supertype.isAssignableFrom(type));
    }
}
