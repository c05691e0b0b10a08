"""A BERT or XLM-RoBERTa encoder as an ONNX Runtime graph, built from a checkpoint's weights.

ONNX Runtime's own 8-bit operators scale activations by the whole batch. Here each token has its own scale, and
texts of one length share a batch with no padding, so a text's vector is the same whatever it is run with.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.errors import optional
from fenlei.features.embedding.checkpoint import WEIGHTS, Checkpoint

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
GELU_MIN = 0.17  # GELU is never below minus this, so its output needs few negative steps
GELU_ZERO = 16


class Network:
    """The encoder up to the deepest of `layers`, which count from 1. Threads may share it."""

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int], quantised: bool = True) -> None:
        graph, config = _Graph(checkpoint, quantised), checkpoint.config
        self._words, positions, segments = (
            checkpoint.tensor(f"embeddings.{kind}_embeddings.weight", None, config.width)
            for kind in ("word", "position", "token_type")
        )
        self._positions = positions[config.first_position :] + segments[0]
        self._checkpoint = checkpoint
        states = [graph.normalise("embedded", "embeddings.LayerNorm")]
        for number in range(max(layers)):
            states.append(graph.layer(states[-1], number))
        self._session = graph.session([states[layer] for layer in layers])

    def mean_states(self, tokens: Ints) -> Floats:
        """For texts x tokens, the mean of each layer's states: texts x layers x width."""
        texts, length = tokens.shape
        if tokens.max() >= len(self._words) or length > len(self._positions):
            raise self._checkpoint.damaged(WEIGHTS)
        embedded = (self._words[tokens] + self._positions[:length]).reshape(texts * length, -1)
        states = self._session.run(None, {"embedded": embedded, "batch_shape": np.array([texts, length, -1])})
        return np.stack([layer.reshape(texts, length, -1).mean(axis=1) for layer in states], axis=1)


class _Graph:
    """Each method adds nodes and returns the name of their output. States are tokens x width."""

    def __init__(self, checkpoint: Checkpoint, quantised: bool) -> None:
        self.onnx = optional("onnx", "encoder")
        self.checkpoint, self.config, self.quantised = checkpoint, checkpoint.config, quantised
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.ranges: dict[str, Floats] = {}  # how wide each column of a normalised state runs

    def add(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: Array | np.generic) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def parameters(self, module: str, *shape: int | None) -> tuple[Floats, Floats]:
        weights = self.checkpoint.tensor(f"{module}.weight", *shape)
        return weights, self.checkpoint.tensor(f"{module}.bias", len(weights))

    def layer(self, state: str, number: int) -> str:
        prefix = f"encoder.layer.{number}"
        projections = self.linear(state, [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")])
        by_text = [self.add("Reshape", projection, "batch_shape") for projection in projections]
        attended = self.add("MultiHeadAttention", *by_text, num_heads=self.config.heads, domain=RUNTIME)
        [mixed] = self.linear(self.add("Flatten", attended, axis=2), [f"{prefix}.attention.output.dense"])
        state = self.normalise(self.add("Add", mixed, state), f"{prefix}.attention.output.LayerNorm")

        [widened] = self.linear(state, [f"{prefix}.intermediate.dense"])
        activated = self.add("Gelu", widened, domain=RUNTIME)
        [narrowed] = self.linear(activated, [f"{prefix}.output.dense"], after_gelu=True)
        return self.normalise(self.add("Add", narrowed, state), f"{prefix}.output.LayerNorm")

    def normalise(self, state: str, module: str) -> str:
        gain, bias = self.parameters(module, self.config.width)
        output = self.add("LayerNormalization", state, gain, bias, epsilon=self.config.epsilon)
        size = np.hypot(gain, bias)
        self.ranges[output] = np.maximum(size / np.median(size), 1)
        return output

    def linear(self, state: str, modules: Sequence[str], after_gelu: bool = False) -> list[str]:
        """Dense layers that take the same state."""
        shape = (self.config.width, None) if after_gelu else (None, self.config.width)
        layers = [self.parameters(module, *shape) for module in modules]
        if not self.quantised:
            return [self.add("Gemm", state, weights, bias, transB=1) for weights, bias in layers]
        if state in self.ranges:  # a few wide columns would use up the 8 bits, so the weights take their size
            layers = [(weights * self.ranges[state], bias) for weights, bias in layers]
            state = self.add("Mul", state, 1 / self.ranges[state])

        zero = np.uint8(GELU_ZERO if after_gelu else 128)
        token_scales = self.token_scales(state, after_gelu)
        flat_scales = self.add("Reshape", token_scales, np.array([-1]))
        zeros = self.add("Expand", zero, self.add("Shape", flat_scales))
        codes = self.add("QuantizeLinear", state, flat_scales, zeros, axis=0)
        outputs = []
        for weights, bias in layers:
            scales = np.maximum(np.abs(weights).max(axis=1), 1e-12) / 127
            weight_codes = np.rint(weights / scales[:, None]).astype(np.int8).T
            operands = (codes, weight_codes, np.float32(1), scales, zero)
            product = self.add("MatMulIntegerToFloat", *operands, domain=RUNTIME)
            outputs.append(self.add("Add", self.add("Mul", product, token_scales), bias))
        return outputs

    def token_scales(self, state: str, after_gelu: bool) -> str:
        """What one step of 8 bits stands for, in each token."""
        if after_gelu:
            steps = 255 - GELU_ZERO
            floor = GELU_MIN * steps / GELU_ZERO
        else:
            state, steps, floor = self.add("Abs", state), 127, 1e-12
        largest = self.add("Max", self.add("ReduceMax", state, axes=[1]), np.float32(floor))
        return self.add("Mul", largest, np.float32(1 / steps))

    def session(self, outputs: Sequence[str]) -> Any:
        helper, types = self.onnx.helper, self.onnx.TensorProto
        inputs = [
            helper.make_tensor_value_info("embedded", types.FLOAT, ["tokens", self.config.width]),
            helper.make_tensor_value_info("batch_shape", types.INT64, [3]),
        ]
        results = [helper.make_tensor_value_info(name, types.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "encoder", inputs, results, initializer=self.constants)
        return _session(graph, avoid_overflow=self.quantised and _products_overflow())


def _session(graph: Any, avoid_overflow: bool = False) -> Any:
    runtime, helper = optional("onnxruntime", "encoder"), optional("onnx", "encoder").helper
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # a batch for each thread keeps the cores busier than threads within a batch
    options.add_session_config_entry("session.x64quantprecision", str(int(avoid_overflow)))
    return runtime.InferenceSession(
        helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString(),
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # several times slower than its two operators apart
    )


@cache
def _products_overflow() -> bool:
    """Whether this processor clips sums of 8-bit products, as those without VNNI do. The cure halves the speed."""
    onnx, size = optional("onnx", "encoder"), 64
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMulInteger", ["codes", "weights"], ["sums"])],
        "probe",
        inputs=[onnx.helper.make_tensor_value_info("codes", onnx.TensorProto.UINT8, [size, size])],
        outputs=[onnx.helper.make_tensor_value_info("sums", onnx.TensorProto.INT32, None)],
        initializer=[onnx.numpy_helper.from_array(np.full((size, size), 127, np.int8), "weights")],
    )
    [sums] = _session(graph).run(None, {"codes": np.full((size, size), 255, np.uint8)})
    return bool((sums != size * 255 * 127).any())
