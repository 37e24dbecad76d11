package dev.redlock.spring.internal.validation;

import static dev.redlock.spring.internal.validation.OriginInterpreter.THIS;
import static dev.redlock.spring.internal.validation.OriginInterpreter.UNKNOWN;

import dev.redlock.spring.internal.metadata.ClassFiles;
import dev.redlock.spring.internal.metadata.ClassFiles.MethodCode;
import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.validation.OriginInterpreter.Operand;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Follows {@code this} through a bean's bytecode: into the methods and lambdas that it is passed to, and the fields
 * that it is stored in. Following the value covers inner classes, and Kotlin's {@code $default}, {@code access$},
 * {@code DefaultImpls} and coroutine classes, without depending on how a compiler names them.
 */
final class SelfInvocationScanner implements OriginInterpreter.Summaries {
    private static final Pattern COLLECTION_INSERT =
            Pattern.compile("java/util/.*\\.(add|put|offer|push|set)(First|Last|IfAbsent)?");

    /** Methods that have finished with a function argument by the time that the calling method returns. */
    private static final Pattern SYNCHRONOUS_CONSUMER = Pattern.compile("java/util/(stream/|Optional).*|.*\\.forEach");

    private final BeanType bean;
    private final ClassFiles classFiles;
    private final List<String> hierarchy;

    // These three only grow. The scan repeats until they stop growing.
    private final Set<String> scannedClasses;
    private final Set<String> fieldsHoldingThis = new HashSet<>();
    private final Set<MethodCode> methodsReturningThis = new HashSet<>();

    private final Set<Activation> visited = new HashSet<>();
    private final Set<ProxyBypass> bypasses = new LinkedHashSet<>();

    /**
     * A method to analyze.
     *
     * @param entry the method from which it was reached
     * @param deferred whether it may run after {@code entry} has returned
     */
    private record Activation(MethodCode entry, MethodCode code, List<Integer> origins, boolean deferred) {}

    private SelfInvocationScanner(BeanType bean) {
        this.bean = bean;
        classFiles = new ClassFiles(bean.getType());
        hierarchy = bean.getHierarchyNames();
        scannedClasses = new LinkedHashSet<>(hierarchy);
    }

    /** Returns every call on {@code this} of a locked method, and every escape of {@code this}. */
    static Set<ProxyBypass> findBypasses(BeanType bean) {
        SelfInvocationScanner scanner = new SelfInvocationScanner(bean);
        int previousCount;
        do {
            previousCount = scanner.countSummaries();
            scanner.visited.clear();
            List.copyOf(scanner.scannedClasses).forEach(scanner::scanClass);
        } while (scanner.countSummaries() > previousCount);
        return scanner.bypasses;
    }

    @Override
    public boolean holdsThis(FieldInsnNode field) {
        return !fieldsHoldingThis.isEmpty() && fieldsHoldingThis.contains(getFieldKey(field));
    }

    @Override
    public boolean returnsThis(MethodInsnNode call, List<Integer> origins) {
        return resolveMethod(toHandle(call), origins)
                .filter(methodsReturningThis::contains)
                .isPresent();
    }

    private int countSummaries() {
        return scannedClasses.size() + fieldsHoldingThis.size() + methodsReturningThis.size();
    }

    private void scanClass(String className) {
        for (MethodCode code : classFiles.listMethods(className)) {
            List<Integer> origins = List.of();
            // The body of a lambda is reached from the method that creates it.
            boolean lambda = code.hasFlag(Opcodes.ACC_SYNTHETIC)
                    && !code.hasFlag(Opcodes.ACC_BRIDGE)
                    && code.hasFlag(Opcodes.ACC_PRIVATE);
            if (hierarchy.contains(className) && !code.hasFlag(Opcodes.ACC_STATIC) && !lambda) {
                IntStream parameters = IntStream.range(0, Type.getArgumentCount(code.method().desc));
                origins =
                        IntStream.concat(IntStream.of(THIS), parameters).boxed().toList();
            }
            scanMethod(new Activation(code, code, origins, false));
        }
    }

    private void scanMethod(Activation activation) {
        if (!visited.add(activation)) {
            return;
        }
        MethodCode code = activation.code();
        Frame<Operand>[] frames;
        try {
            frames = new Analyzer<>(new OriginInterpreter(activation.origins(), this))
                    .analyze(code.owner().name, code.method());
        } catch (AnalyzerException e) {
            throw new IllegalStateException("Cannot analyze " + code.owner().name + "." + code.method().name, e);
        }
        Set<Integer> returnedOrigins = new HashSet<>();
        for (int index = 0; index < frames.length; index++) {
            Frame<Operand> frame = frames[index];
            if (frame == null) {
                continue;
            }
            switch (code.method().instructions.get(index)) {
                case MethodInsnNode call -> {
                    int receiverCount = call.getOpcode() == Opcodes.INVOKESTATIC ? 0 : 1;
                    List<Integer> origins = peekOrigins(frame, receiverCount + Type.getArgumentCount(call.desc));
                    scanCall(activation, toHandle(call), origins, activation.deferred());
                }
                case InvokeDynamicInsnNode lambda
                when lambda.bsmArgs.length > 1 && lambda.bsmArgs[1] instanceof Handle target -> {
                    List<Integer> origins = new ArrayList<>(peekOrigins(frame, Type.getArgumentCount(lambda.desc)));
                    if (target.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
                        origins.addFirst(UNKNOWN);
                    }
                    boolean synchronous = lambda.getNext() instanceof MethodInsnNode consumer
                            && SYNCHRONOUS_CONSUMER
                                    .matcher(consumer.owner + "." + consumer.name)
                                    .matches();
                    scanCall(activation, target, origins, activation.deferred() || !synchronous);
                }
                case FieldInsnNode field
                when (field.getOpcode() == Opcodes.PUTFIELD || field.getOpcode() == Opcodes.PUTSTATIC)
                        && peekOrigins(frame, 1).contains(THIS) -> scanStore(activation, field);
                case TypeInsnNode created
                when created.getOpcode() == Opcodes.NEW && created.desc.startsWith(code.owner().name + "$") ->
                    scannedClasses.add(created.desc);
                case InsnNode instruction
                when instruction.getOpcode() == Opcodes.ARETURN -> returnedOrigins.addAll(peekOrigins(frame, 1));
                default -> {}
            }
        }
        if (returnedOrigins.equals(Set.of(THIS))) {
            methodsReturningThis.add(code);
        }
    }

    /** @param origins those of the receiver, if any, and of the leading arguments */
    private void scanCall(Activation caller, Handle target, List<Integer> origins, boolean deferred) {
        if (!origins.contains(THIS)) {
            return;
        }
        boolean isStatic = target.getTag() == Opcodes.H_INVOKESTATIC;
        boolean onThis = !isStatic && origins.getFirst() == THIS;
        List<Integer> arguments = origins.subList(isStatic ? 0 : 1, origins.size());
        if (onThis) {
            bean.findImplementation(target.getName(), target.getDesc())
                    .ifPresent(callee -> recordSelfInvocation(caller, target, callee, arguments, deferred));
        }
        Optional<MethodCode> code = resolveMethod(target, origins);
        Optional<Method> exposed = IntStream.range(0, arguments.size())
                .filter(index -> arguments.get(index) == THIS)
                .mapToObj(index -> bean.findLockedMethodOf(Type.getArgumentTypes(target.getDesc())[index]))
                .flatMap(Optional::stream)
                .findFirst();
        if (code.isPresent()
                && (exposed.isPresent()
                        || (onThis
                                && code.get().hasFlag(Opcodes.ACC_SYNTHETIC)
                                && !code.get().hasFlag(Opcodes.ACC_BRIDGE)))) {
            scanMethod(new Activation(caller.entry(), code.get(), origins, deferred));
        } else if (exposed.isPresent()) {
            recordEscape(caller, exposed, target.getOwner(), target.getName());
        } else if (arguments.contains(THIS)) {
            scanUntypedArgument(caller, target);
        }
    }

    /** {@code this} as an {@code Object} is mostly logged or compared. These are the cases in which it is called. */
    private void scanUntypedArgument(Activation caller, Handle target) {
        if (COLLECTION_INSERT
                .matcher(target.getOwner() + "." + target.getName())
                .matches()) {
            recordEscape(
                    caller, bean.findLockedMethodOf(Type.getType(bean.getType())), target.getOwner(), target.getName());
        } else if (target.getName().equals("<init>")
                && classFiles
                        .findClass(target.getOwner())
                        .filter(node -> node.superName.startsWith("kotlin/jvm/internal/"))
                        .isPresent()) {
            // A bound Kotlin function reference keeps its receiver in a field of its superclass.
            fieldsHoldingThis.add(target.getOwner() + ".receiver");
            scannedClasses.add(target.getOwner());
        } else if (target.getDesc().contains("Lkotlin/jvm/functions/Function")) {
            scanLambdaParameters(caller);
        }
    }

    /** A generic Kotlin function, like a non-inline {@code run} or {@code let}, passes the bean on to a lambda. */
    private void scanLambdaParameters(Activation caller) {
        for (AbstractInsnNode instruction : caller.code().method().instructions) {
            List<MethodCode> bodies = switch (instruction) {
                case InvokeDynamicInsnNode lambda
                when lambda.bsmArgs.length > 1 && lambda.bsmArgs[1] instanceof Handle body ->
                    resolveMethod(body, List.of()).stream().toList();
                case FieldInsnNode singleton
                when singleton.name.equals("INSTANCE") -> listLambdaMethods(singleton.owner);
                case TypeInsnNode created when created.getOpcode() == Opcodes.NEW -> listLambdaMethods(created.desc);
                default -> List.of();
            };
            int capturedCount =
                    instruction instanceof InvokeDynamicInsnNode lambda ? Type.getArgumentCount(lambda.desc) : 0;
            for (MethodCode body : bodies) {
                List<Integer> origins =
                        new ArrayList<>(body.hasFlag(Opcodes.ACC_STATIC) ? List.of() : List.of(UNKNOWN));
                for (Type parameter : Type.getArgumentTypes(body.method().desc)) {
                    origins.add(
                            origins.size() >= capturedCount
                                            && bean.findLockedMethodOf(parameter)
                                                    .isPresent()
                                    ? THIS
                                    : UNKNOWN);
                }
                scanMethod(new Activation(caller.entry(), body, origins, true));
            }
        }
    }

    private List<MethodCode> listLambdaMethods(String className) {
        return classFiles.listMethods(className).stream()
                .filter(code ->
                        code.owner().outerClass != null && code.method().name.equals("invoke"))
                .toList();
    }

    private void scanStore(Activation activation, FieldInsnNode field) {
        String owner = classFiles.findDeclaringClass(field);
        if (field.getOpcode() == Opcodes.PUTSTATIC) {
            recordEscape(activation, bean.findLockedMethodOf(Type.getType(field.desc)), owner, field.name);
        } else if (!hierarchy.contains(owner) || !isReassigned(owner, field.name)) {
            fieldsHoldingThis.add(getFieldKey(field));
            scannedClasses.add(owner);
        }
    }

    /** Whether injection or a setter can replace {@code this} in the field, as in {@code @Autowired Shop self = this}. */
    private boolean isReassigned(String owner, String fieldName) {
        FieldNode field = classFiles.findClass(owner).stream()
                .flatMap(node -> node.fields.stream())
                .filter(candidate -> candidate.name.equals(fieldName))
                .findFirst()
                .orElse(null);
        if (field == null || (field.access & Opcodes.ACC_FINAL) != 0) {
            return false;
        }
        long storeCount = classFiles.listMethods(owner).stream()
                .flatMap(code -> Stream.of(code.method().instructions.toArray()))
                .filter(instruction -> instruction instanceof FieldInsnNode store
                        && store.getOpcode() == Opcodes.PUTFIELD
                        && store.name.equals(fieldName))
                .count();
        return field.visibleAnnotations != null || storeCount > 1;
    }

    private void recordSelfInvocation(
            Activation activation, Handle target, Method callee, List<Integer> arguments, boolean deferred) {
        if (LockAnnotations.requiresProxy(callee, bean.getType())) {
            MethodCode entry = activation.entry();
            Method caller = deferred || !hierarchy.contains(entry.owner().name)
                    ? null
                    : bean.findImplementation(entry.method().name, entry.method().desc)
                            .orElse(null);
            boolean forwarded = target.getTag() == Opcodes.H_INVOKESPECIAL || entry.hasFlag(Opcodes.ACC_BRIDGE);
            bypasses.add(new ProxyBypass.SelfInvocation(
                    callee, describeLocation(activation), caller, forwarded, List.copyOf(arguments)));
        } else if (LockAnnotations.isJdkDefaultMethod(callee)) {
            recordEscape(
                    activation,
                    bean.findLockedMethodOf(Type.getType(callee.getDeclaringClass())),
                    target.getOwner(),
                    target.getName());
        }
    }

    private void recordEscape(Activation activation, Optional<Method> exposed, String owner, String member) {
        String destination = owner.replaceFirst(".*[/$]", "") + "." + member;
        exposed.ifPresent(
                callee -> bypasses.add(new ProxyBypass.Escape(callee, describeLocation(activation), destination)));
    }

    private String describeLocation(Activation activation) {
        MethodCode entry = activation.entry();
        String prefix = activation.code().method().name.contains("lambda$") ? "a lambda in " : "";
        String method = entry.method().name.replace("<init>", "a constructor");
        String owner = Type.getObjectType(entry.owner().name).getClassName();
        return prefix
                + (hierarchy.contains(entry.owner().name)
                        ? method + " of " + owner
                        : owner + "." + entry.method().name);
    }

    private Optional<MethodCode> resolveMethod(Handle target, List<Integer> origins) {
        boolean virtualOnThis =
                (target.getTag() == Opcodes.H_INVOKEVIRTUAL || target.getTag() == Opcodes.H_INVOKEINTERFACE)
                        && !origins.isEmpty()
                        && origins.getFirst() == THIS;
        Optional<MethodCode> declared = classFiles.findMethod(target.getOwner(), target.getName(), target.getDesc());
        return virtualOnThis
                        && declared.filter(code -> code.hasFlag(Opcodes.ACC_PRIVATE))
                                .isEmpty()
                ? classFiles
                        .findMethod(hierarchy.getFirst(), target.getName(), target.getDesc())
                        .or(() -> declared)
                : declared;
    }

    /** Each Kotlin function reference has a class of its own, so their inherited fields are kept apart. */
    private String getFieldKey(FieldInsnNode field) {
        String owner = classFiles.findDeclaringClass(field);
        return (owner.startsWith("kotlin/") ? field.owner : owner) + "." + field.name;
    }

    private static List<Integer> peekOrigins(Frame<Operand> frame, int count) {
        return IntStream.range(frame.getStackSize() - count, frame.getStackSize())
                .mapToObj(index -> frame.getStack(index).origin())
                .toList();
    }

    private static Handle toHandle(MethodInsnNode call) {
        int tag = switch (call.getOpcode()) {
            case Opcodes.INVOKESTATIC -> Opcodes.H_INVOKESTATIC;
            case Opcodes.INVOKESPECIAL -> Opcodes.H_INVOKESPECIAL;
            default -> Opcodes.H_INVOKEVIRTUAL;
        };
        return new Handle(tag, call.owner, call.name, call.desc, call.itf);
    }
}
