package dev.redlock.spring.internal.metadata;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Reads and caches the class files that one analysis visits. Class names are in the JVM's internal form. */
public final class ClassFiles {
    private static final int MAJOR_VERSION_LOW_BYTE = 7;

    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
    private final @Nullable ClassLoader classLoader;

    /** A method with the class that declares it. */
    public record MethodCode(ClassNode owner, MethodNode method) {
        public boolean hasFlag(int accessFlag) {
            return (method.access & accessFlag) != 0;
        }
    }

    /** Reads through the class loader of the given class. */
    public ClassFiles(Class<?> type) {
        classLoader = type.getClassLoader();
    }

    /** Empty for arrays, generated classes, the JDK's classes, and in a native image. */
    public Optional<ClassNode> findClass(String className) {
        return classes.computeIfAbsent(className, this::readClass);
    }

    /** The methods that the class itself declares and implements. */
    public List<MethodCode> listMethods(String className) {
        return findClass(className).stream()
                .flatMap(owner -> owner.methods.stream().map(method -> new MethodCode(owner, method)))
                .filter(code -> code.method().instructions.size() > 0)
                .toList();
    }

    /** Resolves a method from a class upwards, as the JVM does. Empty if it is abstract or has no class file. */
    public Optional<MethodCode> findMethod(String className, String name, String descriptor) {
        return streamHierarchy(className)
                .flatMap(owner -> owner.methods.stream()
                        .filter(method -> method.name.equals(name) && method.desc.equals(descriptor))
                        .map(method -> new MethodCode(owner, method)))
                .findFirst()
                .filter(code -> code.method().instructions.size() > 0);
    }

    /** The class that declares the accessed field, or the instruction's owner if its class file is not available. */
    public String findDeclaringClass(FieldInsnNode access) {
        return streamHierarchy(access.owner)
                .filter(owner -> owner.fields.stream().anyMatch(field -> field.name.equals(access.name)))
                .map(owner -> owner.name)
                .findFirst()
                .orElse(access.owner);
    }

    /** The class, then its superclass's hierarchy, then those of its interfaces. */
    private Stream<ClassNode> streamHierarchy(String className) {
        return findClass(className).stream()
                .flatMap(node -> Stream.concat(
                        Stream.of(node),
                        Stream.concat(Stream.ofNullable(node.superName), node.interfaces.stream())
                                .flatMap(this::streamHierarchy)));
    }

    private Optional<ClassNode> readClass(String className) {
        if (classLoader == null || className.startsWith("java/") || className.startsWith("[")) {
            return Optional.empty();
        }
        try (InputStream input = classLoader.getResourceAsStream(className + ".class")) {
            if (input == null) {
                return Optional.empty();
            }
            byte[] bytes = input.readAllBytes();
            // ASM rejects class files newer than itself, although the instruction set is unchanged.
            bytes[MAJOR_VERSION_LOW_BYTE] = (byte) Math.min(bytes[MAJOR_VERSION_LOW_BYTE], Opcodes.V17);
            ClassNode node = new ClassNode();
            new ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return Optional.of(node);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the class file of " + className, e);
        }
    }
}
