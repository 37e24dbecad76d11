package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;

/** Validates the variable and bean names in a key. SpEL itself reads an unknown variable as null. */
record KeyExpressionValidator(Method method, SpelExpression expression, Map<String, Integer> variables) {

    void validateNames(List<String> parameterNames, BeanFactory beans) {
        validateNode(expression.getAST(), false, false, parameterNames, beans);
    }

    /**
     * @param chained whether the node follows a dot
     * @param inElement whether an unqualified name refers to a collection element, as in a projection
     */
    private void validateNode(
            SpelNode node, boolean chained, boolean inElement, List<String> names, BeanFactory beans) {
        String text = node.toStringAST();
        if (node instanceof VariableReference || node instanceof FunctionReference) {
            if (!variables.containsKey(text.substring(1)) && !(inElement && text.equals("#this"))) {
                throw createUnknownVariableException(text, names);
            }
        } else if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
            throw createException("refers to " + text + ", but no bean has that name.", "Correct the bean's name.");
        } else if ((node instanceof PropertyOrFieldReference || node instanceof MethodReference)
                && !chained
                && !inElement) {
            throw createException(
                    "uses the bare word " + text + ".",
                    "Write #" + text + " for a parameter. Put fixed text in single quotes, or in name.");
        }
        boolean opensElement = node instanceof Projection
                || node instanceof Selection
                || node instanceof Indexer
                || node instanceof InlineMap;
        for (int i = 0; i < node.getChildCount(); i++) {
            boolean afterDot = node instanceof CompoundExpression && i > 0;
            validateNode(node.getChild(i), afterDot, inElement || opensElement, names, beans);
        }
    }

    private LockMisuseException createUnknownVariableException(String variable, List<String> names) {
        if (method.getParameterCount() == 0) {
            return createException(
                    "uses " + variable + ", but the method has no parameters.", "Use name for a fixed key.");
        }
        if (names.isEmpty()) {
            return createException(
                    "uses " + variable + ", but the class was compiled without parameter names.",
                    "Compile with -parameters (in Maven, maven.compiler.parameters=true), or write #p0, #p1 and so on.");
        }
        return createException(
                "uses " + variable + ", which is not a parameter.", "Use #" + String.join(" or #", names) + ".");
    }

    private LockMisuseException createException(String problem, String fix) {
        return new LockMisuseException(method, "the key \"" + expression.getExpressionString() + "\" " + problem, fix);
    }
}
