package dev.redlock.spring.internal.validation;

import dev.redlock.spring.internal.metadata.LockAnnotations;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Type;
import org.springframework.util.ReflectionUtils;

/** A bean's class with its supertypes and proxied locked methods, looked up by the names that bytecode uses. */
final class BeanType {
    private final Class<?> type;
    private final Set<Class<?>> hierarchy = new LinkedHashSet<>();
    private final Map<String, Method> implementationsBySignature = new HashMap<>();
    private final Map<String, Method> lockedMethodsBySupertype = new HashMap<>();

    BeanType(Class<?> type) {
        this.type = type;
        addHierarchy(type);
        for (Class<?> supertype : hierarchy) {
            for (Method method : ReflectionUtils.getDeclaredMethods(supertype)) {
                implementationsBySignature.putIfAbsent(
                        method.getName() + Type.getMethodDescriptor(method),
                        LockAnnotations.findImplementation(method, type));
            }
            LockAnnotations.findExposedMethod(supertype, type)
                    .ifPresent(locked -> lockedMethodsBySupertype.put(Type.getInternalName(supertype), locked));
        }
    }

    Class<?> getType() {
        return type;
    }

    List<String> getHierarchyNames() {
        return hierarchy.stream().map(Type::getInternalName).toList();
    }

    /** The method that runs when this name and descriptor are called on the bean. */
    Optional<Method> findImplementation(String name, String descriptor) {
        return Optional.ofNullable(implementationsBySignature.get(name + descriptor));
    }

    /** A locked method that can be called through a reference of this type. */
    Optional<Method> findLockedMethodOf(Type referenceType) {
        return Optional.ofNullable(lockedMethodsBySupertype.get(referenceType.getInternalName()));
    }

    private void addHierarchy(Class<?> supertype) {
        if (hierarchy.add(supertype)) {
            LockAnnotations.streamSupertypes(supertype).forEach(this::addHierarchy);
        }
    }
}
