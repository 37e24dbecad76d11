package dev.redlock.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector;
import dev.redlock.NamedLock;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A call site whose first linkage overflows the stack stays broken for all threads. Whether a sweep hits that depends on
 * what the JVM has linked before, so this test reads the bytecode instead.
 */
class CallerLinkageTest {
    private final List<ClassModel> classes = new ArrayList<>();
    private final Set<String> reachedMethods = new HashSet<>();
    private final List<String> dynamicCallSites = new ArrayList<>();

    @Test
    void noMethodThatAnApplicationThreadReachesUsesInvokedynamic() throws IOException, URISyntaxException {
        Path directory = Path.of(Grant.class
                        .getResource(Grant.class.getSimpleName() + ".class")
                        .toURI())
                .getParent();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                classes.add(ClassFile.of().parse(file));
            }
        }

        for (Class<?> api : List.of(LockClient.class, NamedLock.class, Lease.class, Lock.class, LockInspector.class)) {
            Arrays.stream(api.getMethods())
                    .forEach(method -> visitMethods(api.getName().replace('.', '/'), method.getName()));
        }

        assertThat(reachedMethods).anyMatch(method -> method.contains("ReentrancyRegistry.startHoldAtLeast"));
        assertThat(dynamicCallSites).isEmpty();
    }

    /** Visits the methods of that name in the type and its subtypes. */
    private void visitMethods(String typeName, String methodName) {
        for (ClassModel type : classes) {
            String name = type.thisClass().asInternalName();
            if (name.equals(typeName)) {
                type.methods().stream()
                        .filter(method -> method.methodName().equalsString(methodName))
                        .forEach(method -> visitCode(name, method));
            } else if (Stream.concat(type.superclass().stream(), type.interfaces().stream())
                    .anyMatch(supertype -> supertype.asInternalName().equals(typeName))) {
                visitMethods(name, methodName);
            }
        }
    }

    private void visitCode(String typeName, MethodModel method) {
        String name = typeName + "." + method.methodName() + method.methodType();
        if (!reachedMethods.add(name)) {
            return;
        }
        for (CodeElement element : method.code().map(CodeModel::elementList).orElse(List.of())) {
            if (element instanceof InvokeDynamicInstruction) {
                dynamicCallSites.add(name);
            } else if (element instanceof InvokeInstruction call
                    && call.owner().asInternalName().startsWith("dev/redlock/")) {
                visitMethods(call.owner().asInternalName(), call.name().stringValue());
            }
        }
    }
}
