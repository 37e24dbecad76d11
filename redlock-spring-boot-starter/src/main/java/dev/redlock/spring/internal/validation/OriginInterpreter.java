package dev.redlock.spring.internal.validation;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.Value;

/** Tracks, within one method, which values are the unproxied bean and which are parameters of the locked caller. */
final class OriginInterpreter extends Interpreter<OriginInterpreter.Operand> {
    /** An origin of 0 or more is a parameter index. */
    static final int UNKNOWN = -1;

    static final int THIS = -2;

    /** Takes the origin of whatever it is merged with. */
    private static final int UNDEFINED = -3;

    /** The fields in which a Kotlin coroutine saves local variables. The path that does not suspend has their origin. */
    private static final Pattern COROUTINE_LOCAL = Pattern.compile("[LIJ]\\$\\d+");

    record Operand(int size, int origin) implements Value {
        @Override
        public int getSize() {
            return size;
        }
    }

    /** What the analysis of other methods has found so far. */
    interface Summaries {
        boolean holdsThis(FieldInsnNode field);

        boolean returnsThis(MethodInsnNode call, List<Integer> origins);
    }

    /** Supplies only the sizes of results, for which it reads no operand. */
    private final BasicInterpreter sizes = new BasicInterpreter();

    private final List<Integer> argumentOrigins;
    private final Summaries summaries;
    private int argumentIndex;

    /** @param argumentOrigins starts with the receiver's, if there is one; missing ones are unknown */
    OriginInterpreter(List<Integer> argumentOrigins, Summaries summaries) {
        super(Opcodes.ASM9);
        this.argumentOrigins = argumentOrigins;
        this.summaries = summaries;
    }

    @Override
    public @Nullable Operand newValue(@Nullable Type type) {
        return createOperand(sizes.newValue(type), UNKNOWN);
    }

    @Override
    public Operand newParameterValue(boolean instanceMethod, int local, Type type) {
        int index = argumentIndex++;
        return new Operand(type.getSize(), index < argumentOrigins.size() ? argumentOrigins.get(index) : UNKNOWN);
    }

    @Override
    public @Nullable Operand newOperation(AbstractInsnNode instruction) throws AnalyzerException {
        int origin = instruction.getOpcode() == Opcodes.ACONST_NULL ? UNDEFINED : UNKNOWN;
        return createOperand(sizes.newOperation(instruction), origin);
    }

    @Override
    public Operand copyOperation(AbstractInsnNode instruction, Operand value) {
        return value;
    }

    @Override
    public @Nullable Operand unaryOperation(AbstractInsnNode instruction, Operand value) throws AnalyzerException {
        int origin = instruction.getOpcode() == Opcodes.CHECKCAST ? value.origin() : UNKNOWN;
        if (instruction instanceof FieldInsnNode field && field.getOpcode() == Opcodes.GETFIELD) {
            if (COROUTINE_LOCAL.matcher(field.name).matches()) {
                origin = UNDEFINED;
            } else if (summaries.holdsThis(field)) {
                origin = THIS;
            }
        }
        return createOperand(sizes.unaryOperation(instruction, BasicValue.UNINITIALIZED_VALUE), origin);
    }

    @Override
    public @Nullable Operand binaryOperation(AbstractInsnNode instruction, Operand first, Operand second)
            throws AnalyzerException {
        return createOperand(
                sizes.binaryOperation(instruction, BasicValue.UNINITIALIZED_VALUE, BasicValue.UNINITIALIZED_VALUE),
                UNKNOWN);
    }

    @Override
    public @Nullable Operand ternaryOperation(
            AbstractInsnNode instruction, Operand first, Operand second, Operand third) {
        return null;
    }

    @Override
    public @Nullable Operand naryOperation(AbstractInsnNode instruction, List<? extends Operand> values)
            throws AnalyzerException {
        int origin = UNKNOWN;
        if (instruction instanceof MethodInsnNode call) {
            List<Integer> origins = values.stream().map(Operand::origin).toList();
            if (origins.size() == 1 && isBoxingCall(call)) {
                origin = origins.getFirst();
            } else if (origins.contains(THIS) && summaries.returnsThis(call, origins)) {
                origin = THIS;
            }
        }
        return createOperand(sizes.naryOperation(instruction, List.of()), origin);
    }

    @Override
    public void returnOperation(AbstractInsnNode instruction, Operand value, Operand expected) {}

    /** A value that is the bean on only some paths is unknown, which allows {@code self != null ? self : this}. */
    @Override
    public Operand merge(Operand first, Operand second) {
        if (first.size() != second.size()) {
            return new Operand(1, UNKNOWN);
        }
        if (first.origin() == second.origin() || second.origin() == UNDEFINED) {
            return first;
        }
        return first.origin() == UNDEFINED ? second : new Operand(first.size(), UNKNOWN);
    }

    private static boolean isBoxingCall(MethodInsnNode call) {
        return (call.owner.matches("java/lang/(Long|Integer)")
                        && call.name.matches("valueOf|longValue|intValue")
                        && !call.desc.contains("String"))
                || call.name.matches("(un)?box-impl");
    }

    private static @Nullable Operand createOperand(@Nullable BasicValue value, int origin) {
        return value == null ? null : new Operand(value.getSize(), origin);
    }
}
