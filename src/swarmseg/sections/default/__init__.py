"""The default method: SP and SG as one deformable shape on an oriented ridge map."""
