package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** Recognizes the methods through which Spring injects dependencies. It calls them before the bean has a proxy. */
public final class InjectionMethods {
    private static final List<String> ANNOTATIONS = List.of(
            Autowired.class.getName(),
            Value.class.getName(),
            "jakarta.annotation.Resource",
            "jakarta.inject.Inject",
            "jakarta.persistence.PersistenceContext",
            "jakarta.persistence.PersistenceUnit");

    private InjectionMethods() {}

    public static boolean isInjectionMethod(Method method) {
        return ANNOTATIONS.stream().anyMatch(MergedAnnotations.from(method)::isPresent)
                || ClassUtils.getAllInterfacesForClassAsSet(method.getDeclaringClass()).stream()
                        .flatMap(contract -> Stream.of(contract.getMethods()))
                        .filter(declared -> isAwareInterface(declared.getDeclaringClass()))
                        .anyMatch(declared -> declared.getName().equals(method.getName())
                                && Arrays.equals(declared.getParameterTypes(), method.getParameterTypes()));
    }

    private static boolean isAwareInterface(Class<?> type) {
        return List.of(type.getInterfaces()).contains(Aware.class);
    }
}
